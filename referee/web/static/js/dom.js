// Describes elements and patches the page to match, so that a button stays put under a finger while the state changes.
// Every string becomes a text node: nothing that a user typed is ever read as markup.

/** `h("button.big", {onclick}, "Play")`. Besides attributes and handlers: `key`, `vars` (CSS variables), `mount`. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const hasProps = rest[0]?.constructor === Object && !("tag" in rest[0]);
  const { class: more, ...props } = hasProps ? rest.shift() : {};
  props.class = [...classes, more].flat().filter(Boolean).join(" ") || null;
  return { tag: tag || "div", props, children: tidy(rest) };
}

export function patch(parent, ...children) {
  const wanted = tidy(children);
  const spare = [...parent.childNodes];
  const nodes = wanted.map((child) => {
    const index = spare.findIndex((node) => node.identity === identity(child));
    return index < 0 ? null : spare.splice(index, 1)[0];
  });
  spare.forEach((node) => node.remove());
  wanted.forEach((child, index) => {
    const node = nodes[index] ?? create(child);
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
    if (typeof child === "string") {
      if (node.data !== child) node.data = child;
    } else {
      update(node, child);
      if (!nodes[index]) child.props.mount?.(node);
    }
  });
}

/** Each element notes its place as it was written, with those counted that are not shown. */
function tidy(children, place = "") {
  return children.flatMap((child, index) => {
    if (Array.isArray(child)) return tidy(child, `${place}${index}.`);
    if (!child && child !== 0) return [];
    return typeof child === "object" ? { place: `${place}${index}`, ...child } : String(child);
  });
}

/** With no key, an element is known by its place. So one that appears cannot take over its neighbour's button. */
function identity(child) {
  return typeof child === "string" ? "" : `${child.tag} ${child.props.class?.split(" ")[0]} ${child.props.key ?? `at ${child.place}`}`;
}

function create(child) {
  const node = typeof child === "string" ? document.createTextNode(child) : document.createElement(child.tag);
  node.identity = identity(child);
  return node;
}

function update(node, { props, children }) {
  const before = node.props ?? {};
  node.props = props;
  for (const name of Object.keys({ ...before, ...props })) {
    const value = props[name];
    if (name === "key" || name === "mount" || value === before[name]) continue;
    if (name === "vars") {
      for (const each of Object.keys({ ...before.vars, ...value })) node.style.setProperty(`--${each}`, value?.[each] ?? "");
    } else if (name.startsWith("on") || name === "value") {
      node[name] = value ?? null;
    } else if (value == null || (value === false && !name.startsWith("aria-"))) {
      node.removeAttribute(name);
    } else {
      node.setAttribute(name, value);
    }
  }
  patch(node, children);
}
