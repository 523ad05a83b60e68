import { openSession, post, session } from './api.js';
import { drawCharts } from './charts.js';
import { h, patch } from './dom.js';
import { jobPage, jobsPage } from './jobs.js';
import { nodesPage } from './nodes.js';
import { overviewPage } from './overview.js';
import { href } from './parts.js';
import { runPage, runsPage } from './runs.js';

const REFRESH_MILLIS = 2000;

const PAGES = new Map([['', [overviewPage]], ['jobs', [jobsPage, jobPage]], ['runs', [runsPage, runPage]], ['nodes', [nodesPage]]]);

const $ = (selector) => document.querySelector(selector);
const main = $('main');
const dialog = $('dialog');

let latestRequest = 0;
let shownPath;
let refreshTimer;
let toastTimer;
let isLive = true;
let isActing = false;

function route() {
	const [, section, id, search] = location.hash.match(/^#\/(\w*)(?:\/(~?[\w-][\w.-]*))?(?:\?(.*))?$/) ?? [null, ''];
	return { section, id, path: id ? `${section}/${id}` : section, parameters: Object.fromEntries(new URLSearchParams(search)) };
}

async function refresh() {
	clearTimeout(refreshTimer);
	const request = ++latestRequest;
	const { section, id, path, parameters } = route();
	let page;
	let trouble;
	try {
		if (!session.now) {
			await openSession();
		}
		page = await (PAGES.get(section)?.[id ? 1 : 0] ?? overviewPage)(parameters, id);
	} catch (error) {
		trouble = error.message;
	}
	if (request === latestRequest) {
		show(section, path, page, trouble);
		refreshTimer = setTimeout(tick, REFRESH_MILLIS);
	}
}

function tick() {
	if (isLive && !document.hidden) {
		refresh();
	} else {
		refreshTimer = setTimeout(tick, REFRESH_MILLIS);
	}
}

function show(section, path, page, trouble) {
	$('#trouble').hidden = !trouble;
	$('#trouble').textContent = trouble ?? '';
	$('#user').textContent = session.user + (session.operator || !session.user ? '' : ' (read-only)');
	document.querySelectorAll('header nav a').forEach((link) => { link.ariaCurrent = link.hash === href(section) ? 'page' : null; });
	if (path !== shownPath) {
		main.replaceChildren();
		if (shownPath !== undefined) {
			main.focus({ preventScroll: true });
		}
		shownPath = path;
	}
	main.classList.toggle('stale', !page);
	if (page) {
		document.title = `${page.title} · Quartet`;
		patch(main, h('main', null, page.content));
		drawCharts(page.charts);
	}
}

function toast(text, isBad) {
	clearTimeout(toastTimer);
	Object.assign($('#toast'), { textContent: text, className: isBad ? 'bad' : '' });
	toastTimer = setTimeout(() => $('#toast').replaceChildren(), isBad ? 10_000 : 4000);
}

/** One action at a time, so that a double click starts one run. */
async function act({ post: path, done }, body, onError) {
	if (isActing) {
		return;
	}
	isActing = true;
	try {
		await post(path, body);
		dialog.close();
		toast(done);
	} catch (error) {
		onError(error.message);
	}
	await refresh();
	isActing = false;
}

function askForPayload(button) {
	if (dialog.dataset.post !== button.post) {
		$('dialog textarea').value = '';
	}
	Object.assign(dialog.dataset, { post: button.post, done: button.done });
	$('#dialog-title').textContent = `Run ${button.name}`;
	$('#dialog-label').textContent = `${button.payload}, as JSON`;
	$('#dialog-error').textContent = '';
	dialog.showModal();
}

main.addEventListener('click', (event) => {
	const button = { ...event.target.closest('[data-post]')?.dataset };
	if (button.payload) {
		askForPayload(button);
	} else if (button.post && event.detail < 2 && (!button.confirm || confirm(button.confirm))) {
		act(button, undefined, (message) => toast(message, true));
	}
});

main.addEventListener('submit', (event) => {
	event.preventDefault();
	const { path, parameters } = route();
	location.hash = href(path, { ...parameters, cursor: null, q: event.target.elements.q.value.trim() });
});

dialog.addEventListener('submit', (event) => {
	event.preventDefault();
	act({ ...dialog.dataset }, $('dialog textarea').value, (message) => { $('#dialog-error').textContent = message; });
});

$('#dialog-close').addEventListener('click', () => dialog.close());

$('#live').addEventListener('click', (event) => {
	isLive = !isLive;
	event.target.ariaPressed = isLive;
});

addEventListener('hashchange', () => {
	scrollTo(0, 0);
	const search = $('main input[type=search]');
	if (search) {
		search.value = route().parameters.q ?? '';
	}
	refresh();
});

refresh();
