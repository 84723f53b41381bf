// Browsing the catalog: books narrowed by an author and topics, and the lists of both.
import { announcedBook } from "../app/messages.js";
import { href } from "../app/routes.js";
import { loadAccounts } from "../ui/accounts.js";
import { openDialog } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { displayName, plural } from "../ui/format.js";
import { searchBox, tabs } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { liveCount } from "../ui/live-counts.js";
import { pagedList } from "../ui/paged-list.js";
import { deferred, empty, pageHead } from "../ui/states.js";
import { asProfile, bookTile, subjectRow } from "./book.js";
import { followButton, handleOf, personRow } from "./people.js";

/** @typedef {import("../app/app.js").App} App */
/** @typedef {import("./book.js").Subject} Subject */
/** @typedef {{author?: string, topics: string[]}} Filter */

const OFFERED_TOPICS = 8;

/** @param {Filter} filter */
const filterHref = ({ author, topics }) => href("library", { author, topics: topics.join(",") });

/** @param {Filter} filter @param {string} id */
const withTopic = (filter, id) => filterHref({ ...filter, topics: [...filter.topics, id] });

/** @param {App} app @param {URLSearchParams} query */
export function libraryView(app, query) {
  const tab = ["authors", "topics"].find((name) => name === query.get("tab"));
  const links = [
    { label: "Books", href: href("library"), isCurrent: !tab },
    { label: "Authors", href: href("library", { tab: "authors" }), isCurrent: tab === "authors" },
    { label: "Topics", href: href("library", { tab: "topics" }), isCurrent: tab === "topics" },
  ];
  const filter = {
    author: query.get("author") ?? undefined,
    topics: [...new Set(query.get("topics")?.split(",").filter(Boolean))],
  };
  const body = tab
    ? subjectSearch(app, tab, (subject) => subjectRow(app, subject))
    : shelf(app, filter);
  return h(
    "div",
    {},
    pageHead("Library", "Follow an author or a topic to hear of new books as they arrive."),
    h("div", { class: "card" }, tabs("Library", links), body),
  );
}

/** @param {App} app @param {string} method @param {(subject: Subject) => HTMLLIElement} render */
function subjectSearch(app, method, render) {
  const results = h("div", { class: "results" });
  /** @param {string} q */
  function search(q) {
    const list = pagedList({
      load: (paging) => app.client.call(method, { ...paging, q }),
      render,
      whenEmpty: () => empty("search", `No ${method} found`),
    });
    fill(results, list.element);
  }
  search("");
  return h("div", {}, searchBox(`Search ${method}`, search), results);
}

/** @param {App} app @param {Filter} filter */
function shelf(app, filter) {
  const { author, topics } = filter;
  const offers = h("div", { class: "chips inset" });
  const total = h("p", { class: "quiet inset", role: "status" });
  const chosen = [author ?? [], topics].flat();
  const books = pagedList({
    async load(paging) {
      const params = { ...paging, author, topics: topics.length > 0 ? topics : undefined };
      const page = await app.client.call("books", params);
      if (!paging.cursor) {
        const count = page.total ?? (page.next ? 0 : page.items.length);
        total.textContent = count > 0 ? plural(count, "book") : "";
        fill(offers, ...topicOffers(app, filter, page.items));
      }
      return page;
    },
    render: bookTile,
    whenEmpty: () => empty("book", chosen.length > 0 ? "No book matches" : "No books yet"),
    listen: (changed, signal) =>
      app.client.on("announcement", (each) => announcedBook(each) && changed(), { signal }),
    className: "books",
  });
  const filters = chosen.length > 0 && chosenFilters(app, filter, chosen);
  return h("div", { class: "shelf" }, filters, offers, total, books.element);
}

/**
 * The topics that are commonest among these books, so that each leads somewhere.
 * @param {App} app
 * @param {Filter} filter
 * @param {import("./book.js").Book[]} books
 */
function topicOffers(app, filter, books) {
  /** @type {Map<string, {name: string, uses: number}>} */
  const topics = new Map();
  for (const { id, name } of books.flatMap((book) => book.topics)) {
    topics.set(id, { name, uses: (topics.get(id)?.uses ?? 0) + 1 });
  }
  const chips = [...topics]
    .filter(([id]) => !filter.topics.includes(id))
    .sort(([, a], [, b]) => b.uses - a.uses)
    .slice(0, OFFERED_TOPICS)
    .map(([id, { name }]) =>
      h("a", { class: "chip", href: withTopic(filter, id) }, icon("plus"), h("bdi", {}, name)),
    );
  /** @param {Subject} topic */
  function pickerRow(topic) {
    const row = personRow(asProfile(topic), [plural(topic.books ?? 0, "book")]);
    row.querySelector("a")?.setAttribute("href", withTopic(filter, topic.id));
    return row;
  }
  const onclick = () =>
    openDialog(["Narrow by topic"], () => subjectSearch(app, "topics", pickerRow));
  const more = h("button", { class: "chip", onclick }, icon("search"), "More topics");
  return books.length > 0 ? [...chips, more] : [];
}

/** @param {App} app @param {Filter} filter @param {string[]} ids */
function chosenFilters(app, filter, ids) {
  /** @param {import("../fanwire.js").Profile} subject */
  function row(subject) {
    const rest = filterHref({
      author: filter.author === subject.id ? undefined : filter.author,
      topics: filter.topics.filter((id) => id !== subject.id),
    });
    const label = `Stop narrowing by ${displayName(subject)}`;
    return personRow(
      subject,
      [handleOf(subject), h("span", {}, "Fans: ", liveCount(app.client, subject.id))],
      followButton(app, subject),
      h("a", { class: "icon-button", href: rest, "aria-label": label }, icon("close")),
    );
  }
  return deferred(async () =>
    h("ul", { class: "rows filters" }, ...(await loadAccounts(app.client, ids)).map(row)),
  );
}
