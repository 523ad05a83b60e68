// Elements are built from nodes and text, never from markup, so no name or error can become HTML.

/** Makes an element. Attributes and children that are null, undefined or false are left out. */
export function h(tag, attributes, ...children) {
	const element = document.createElement(tag);
	for (const [name, value] of Object.entries(attributes ?? {})) {
		if (isPresent(value)) {
			element.setAttribute(name, value === true ? '' : value);
		}
	}
	element.append(...children.flat(Infinity).filter(isPresent));
	return element;
}

/**
 * Makes the children of a live element equal those of a fresh one. What has not changed stays,
 * and with it the focus, the selection and what was typed.
 */
export function patch(live, fresh) {
	const wanted = [...fresh.childNodes];
	const keys = new Set(wanted.map(keyOf));
	[...live.childNodes].filter((node) => keyOf(node) && !keys.has(keyOf(node))).forEach((node) => node.remove());
	let current = live.firstChild;
	for (const node of wanted) {
		const match = findMatch(current, node);
		if (match) {
			while (current !== match) {
				current = removeAndAdvance(current);
			}
			update(match, node);
			current = match.nextSibling;
		} else {
			live.insertBefore(node, current);
		}
	}
	while (current) {
		current = removeAndAdvance(current);
	}
}

function findMatch(from, node) {
	let candidate = from;
	while (candidate && keyOf(node) && keyOf(candidate) !== keyOf(node)) {
		candidate = candidate.nextSibling;
	}
	return candidate?.nodeName === node.nodeName && keyOf(candidate) === keyOf(node) ? candidate : null;
}

function update(live, fresh) {
	if (live.nodeType === Node.TEXT_NODE) {
		if (live.data !== fresh.data) {
			live.data = fresh.data;
		}
		return;
	}
	live.getAttributeNames().filter((name) => !fresh.hasAttribute(name)).forEach((name) => live.removeAttribute(name));
	for (const { name, value } of fresh.attributes) {
		if (live.getAttribute(name) !== value) {
			live.setAttribute(name, value);
		}
	}
	if (!fresh.hasAttribute('data-chart')) {
		patch(live, fresh);
	}
}

function removeAndAdvance(node) {
	const next = node.nextSibling;
	node.remove();
	return next;
}

function keyOf(node) {
	return node.dataset?.key;
}

function isPresent(value) {
	return value !== null && value !== undefined && value !== false;
}
