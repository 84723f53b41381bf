// The rules of the graph in the plainest form, to compare the server with. A run is far shorter
// than 24 hours, so an alert that has been quietened stays so.
import { followResult } from "./graph.js";

class Pairs {
  #pairs = new Set();
  has = (from, to) => this.#pairs.has(`${from} ${to}`);
  add = (from, to) => !this.has(from, to) && Boolean(this.#pairs.add(`${from} ${to}`));
  delete = (from, to) => this.#pairs.delete(`${from} ${to}`);
}

function refuse(reason) {
  throw Object.assign(new Error(reason), { reason });
}

/** Its methods that bear the server's names take the caller first, and throw what it would. */
export class Model {
  /** By id: `isPrivate`, and `inbox` and all that was ever `pushed`, as "TYPE ID". */
  users = new Map();
  #follows = new Pairs();
  #requests = new Pairs();
  #blocks = new Pairs();
  #mutes = new Pairs();
  #left = new Pairs();
  #parted = new Pairs();
  #withdrew = new Pairs();

  create(id) {
    this.users.set(id, { isPrivate: false, inbox: [], pushed: [] });
  }

  delete(id) {
    this.users.delete(id);
    this.users.forEach((_, other) => this.#forget(other, id));
  }

  follow(me, user) {
    this.#requireKnown(user);
    if (this.#blocks.has(me, user) || this.#blocks.has(user, me)) {
      refuse("blocked");
    }
    if (this.#follows.has(me, user)) {
      return this.#standing(me, user, false);
    }
    if (!this.users.get(user).isPrivate) {
      this.#link(me, user);
      return this.#standing(me, user, true);
    }
    const changed = this.#requests.add(me, user);
    if (changed && !this.#withdrew.has(me, user)) {
      this.#alert(user, "follow_request", me);
    }
    return this.#standing(me, user, changed);
  }

  unfollow(me, user) {
    return this.#standing(me, user, this.#cut(me, user) || this.#withdraw(me, user));
  }

  remove_fan(me, user) {
    return { changed: this.#cut(user, me) };
  }

  accept(me, user) {
    const changed = this.users.has(user) && this.#requests.has(user, me);
    if (changed) {
      this.#alert(user, "follow_accepted", me);
      this.#link(user, me);
    }
    return { changed };
  }

  reject(me, user) {
    return { changed: this.users.has(user) && this.#requests.delete(user, me) };
  }

  block(me, user) {
    this.#requireKnown(user);
    this.#withdraw(me, user);
    for (const [one, other] of [
      [me, user],
      [user, me],
    ]) {
      this.#cut(one, other);
      this.#requests.delete(one, other);
      this.#forget(one, other);
    }
    return { changed: this.#blocks.add(me, user) };
  }

  unblock(me, user) {
    return { changed: this.users.has(user) && this.#blocks.delete(me, user) };
  }

  mute(me, user) {
    this.#requireKnown(user);
    return { changed: this.#mutes.add(me, user) };
  }

  unmute(me, user) {
    return { changed: this.users.has(user) && this.#mutes.delete(me, user) };
  }

  /** The sorted ids in each list of a user. */
  lists(id) {
    const where = (test) => [...this.users.keys()].filter(test).sort();
    return {
      fans: where((other) => this.#follows.has(other, id)),
      following: where((other) => this.#follows.has(id, other)),
      mutuals: where((other) => this.#areMutual(id, other)),
      requests: where((other) => this.#requests.has(other, id)),
      sent: where((other) => this.#requests.has(id, other)),
      blocked: where((other) => this.#blocks.has(id, other)),
      muted: where((other) => this.#mutes.has(id, other)),
    };
  }

  /** `name` is fans, following, mutuals or common. */
  read(me, name, user) {
    this.#requireKnown(user);
    if (this.#blocks.has(user, me)) {
      refuse("blocked");
    }
    if (this.users.get(user).isPrivate && !this.#follows.has(me, user)) {
      refuse("private");
    }
    const lists = this.lists(user);
    return lists[name] ?? lists.following.filter((id) => this.#follows.has(me, id));
  }

  #requireKnown(user) {
    if (!this.users.has(user)) {
      refuse("unknown_user");
    }
  }

  #areMutual(one, other) {
    return this.#follows.has(one, other) && this.#follows.has(other, one);
  }

  #standing(me, user, changed) {
    if (!this.users.has(user)) {
      return followResult();
    }
    return followResult({
      changed,
      is_following: this.#follows.has(me, user),
      is_mutual: this.#areMutual(me, user),
      is_requested: this.#requests.has(me, user),
    });
  }

  #link(fan, target) {
    this.#requests.delete(fan, target);
    this.#follows.add(fan, target);
    if (!this.#left.has(fan, target)) {
      this.#alert(target, "new_fan", fan);
    }
    if (this.#areMutual(fan, target) && !this.#parted.has(fan, target)) {
      this.#alert(target, "now_mutual", fan);
      this.#alert(fan, "now_mutual", target);
    }
  }

  #cut(fan, target) {
    if (!this.users.has(fan) || !this.#follows.has(fan, target)) {
      return false;
    }
    if (this.#areMutual(fan, target)) {
      this.#parted.add(fan, target);
      this.#parted.add(target, fan);
    }
    this.#left.add(fan, target);
    return this.#follows.delete(fan, target);
  }

  #withdraw(me, user) {
    const wasWaiting = this.#requests.delete(me, user);
    if (wasWaiting) {
      this.#withdrew.add(me, user);
    }
    return wasWaiting;
  }

  #alert(id, type, other) {
    if (!this.#mutes.has(id, other)) {
      this.users.get(id).inbox.push(`${type} ${other}`);
      this.users.get(id).pushed.push(`${type} ${other}`);
    }
  }

  #forget(id, other) {
    const user = this.users.get(id);
    user.inbox = user.inbox.filter((line) => !line.endsWith(` ${other}`));
  }
}
