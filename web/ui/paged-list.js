// A list that loads its next page as the reader nears its end. Each page is its own element with
// `content-visibility: auto`, so the browser neither lays out nor paints those that are off screen.
import { arrange, fill, h, whileShown } from "./dom.js";
import { icon } from "./icons.js";
import { failure, loading } from "./states.js";
import { throttle } from "./timing.js";

/** Fills whole rows of a grid of 2, 3, 4, 5 or 6 columns. */
const PAGE_SIZE = 60;
const RELOAD_MS = 700;
const POINTER_REST_MS = 1000;

/**
 * @template Item
 * @typedef {object} Source
 * @property {(paging: {cursor?: string, limit: number}) => Promise<{items: Item[],
 *   next?: string | null}>} load
 * @property {(item: Item) => HTMLLIElement} render
 * @property {() => Node} whenEmpty
 * @property {(changed: () => void, signal: AbortSignal) => void} [listen] Reports changes.
 * @property {string} [className]
 * @property {boolean} [isSummary] A few rows that are there to be watched, so they reload wherever they are.
 */

/** @template Item */
class PagedList {
  #source;
  #pointedAt = -Infinity;
  #pages = h("div");
  #end = h("div", { class: "list-end" });
  #staleNotice = h("div", { class: "stale" });
  #observer = new IntersectionObserver(
    (entries) => entries.at(-1)?.isIntersecting && this.#loadNext(),
    { rootMargin: "600px" },
  );
  /** @type {string | null | undefined} */
  #next;
  /** The load under way; an answer to any other is stale. @type {object | null} */
  #load = null;
  /** The first page's rows by content, so that a reload keeps those that have not changed. */
  #firstRows = /** @type {Map<string, HTMLLIElement>} */ (new Map());

  /** @param {Source<Item>} source */
  constructor(source) {
    this.#source = source;
    const start = (/** @type {AbortSignal} */ signal) => {
      /** @type {() => void} */
      const changed = throttle(RELOAD_MS, () => signal.aborted || this.#onChanged(changed));
      source.listen?.(changed, signal);
      signal.addEventListener("abort", () => this.#observer.disconnect());
      fill(this.#end, loading());
      this.reload();
    };
    this.#pages.addEventListener("pointermove", () => (this.#pointedAt = performance.now()));
    this.element = whileShown(start, this.#staleNotice, this.#pages, this.#end);
  }

  reload = () => this.#loadPage(undefined);

  /** Rows must not move under a pointer that is about to click, nor far from the top. */
  #onChanged(/** @type {() => void} */ askAgain) {
    const { top, bottom } = this.#pages.getBoundingClientRect();
    const isFarDown = top < -innerHeight / 2 && bottom > 0;
    if (performance.now() - this.#pointedAt < POINTER_REST_MS) {
      askAgain();
    } else if (this.#source.isSummary || !isFarDown) {
      this.reload();
    } else if (!this.#staleNotice.firstChild) {
      const onclick = () => (this.reload(), scrollTo({ top: 0 }));
      const button = h("button", { class: "button primary", onclick }, icon("up"), "Show changes");
      fill(this.#staleNotice, button);
    }
  }

  #loadNext() {
    if (this.#next && !this.#load) {
      this.#loadPage(this.#next);
    }
  }

  /** @param {string | undefined} cursor */
  async #loadPage(cursor) {
    const load = (this.#load = {});
    this.#observer.disconnect();
    try {
      const { items, next } = await this.#source.load({ cursor, limit: PAGE_SIZE });
      if (load === this.#load) {
        this.#next = next;
        (cursor ? this.#addPage : this.#showFirstPage).call(this, items);
        this.#showEnd();
      }
    } catch (error) {
      if (load === this.#load) {
        this.#showFailure(error, cursor);
      }
    }
    if (load === this.#load) {
      this.#load = null;
    }
  }

  /** @param {Item[]} items */
  #showFirstPage(items) {
    const old = this.#firstRows;
    this.#firstRows = new Map(
      items.map((item) => {
        const key = JSON.stringify(item);
        return [key, old.get(key) ?? this.#source.render(item)];
      }),
    );
    const page = this.#pages.firstElementChild ?? this.#newPage();
    arrange(page, [...this.#firstRows.values()]);
    arrange(this.#pages, items.length > 0 ? [page] : []);
    fill(this.#staleNotice);
  }

  /** @param {Item[]} items */
  #addPage(items) {
    if (items.length > 0) {
      this.#pages.append(fill(this.#newPage(), ...items.map(this.#source.render)));
    }
  }

  #newPage() {
    return h("ul", { class: `list-page ${this.#source.className ?? "rows"}` });
  }

  #showEnd() {
    if (this.#next) {
      fill(this.#end, loading(1));
      this.#observer.observe(this.#end);
    } else {
      fill(this.#end, !this.#pages.firstChild && this.#source.whenEmpty());
    }
  }

  /** @param {any} error @param {string | undefined} cursor */
  #showFailure(error, cursor) {
    if (!error.isTemporary) {
      this.#showFirstPage([]);
    }
    const retry = () => {
      fill(this.#end, loading(1));
      this.#loadPage(error.isTemporary ? cursor : undefined);
    };
    fill(this.#end, failure(error, retry));
  }
}

/**
 * @template Item
 * @param {Source<Item>} source
 */
export const pagedList = (source) => new PagedList(source);
