import { now } from './api.js';
import { h } from './dom.js';

const UNITS = [['d', 86_400_000], ['h', 3_600_000], ['min', 60_000], ['s', 1000]];

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });

export const number = (value) => value.toLocaleString();

/** The server stops counting at a limit. */
export const capped = (value, limit) => number(value) + (value >= limit ? '+' : '');

export const words = (constant) => constant[0] + constant.slice(1).toLowerCase().replace('_', ' ');

export const date = (instant) => DATE.format(new Date(instant));

export function duration(millis) {
	const [unit, size] = UNITS.find(([, length]) => millis >= length) ?? ['ms', 1];
	const count = millis / size;
	return `${count < 10 && size > 1 ? Number(count.toFixed(1)) : Math.round(count)} ${unit}`;
}

export function relative(instant) {
	const ahead = Date.parse(instant) - now();
	const span = duration(Math.round(Math.abs(ahead) / 1000) * 1000);
	const text = Math.abs(ahead) < 1000 ? 'now' : ahead > 0 ? `in ${span}` : `${span} ago`;
	return h('time', { datetime: instant, title: date(instant) }, text);
}

/** How long an attempt took, or has taken so far. */
export function elapsed({ startedAt, endedAt }) {
	return startedAt && duration(Math.max(0, (endedAt ? Date.parse(endedAt) : now()) - Date.parse(startedAt)));
}

/** Indents JSON without parsing it, which would round large numbers. */
export function indented(json) {
	let depth = 0;
	const line = () => `\n${'  '.repeat(Math.min(depth, 20))}`;
	return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\{}|\[]|[{}[\],:]/g, (token) => {
		depth += token === '{' || token === '[' ? 1 : token === '}' || token === ']' ? -1 : 0;
		return { '{': `{${line()}`, '[': `[${line()}`, '}': `${line()}}`, ']': `${line()}]`, ',': `,${line()}`, ':': ': ' }[token] ?? token;
	});
}
