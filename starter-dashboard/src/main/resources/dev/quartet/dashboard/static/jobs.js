import { get } from './api.js';
import { h } from './dom.js';
import { capped, date, relative } from './format.js';
import {
	action, actionLog, actions, badge, card, dataCard, facts, heading, href, jobLink, muted, note, pager, runLink, runTable, search, table,
} from './parts.js';

const QUEUE_LIMIT = 100;

export async function jobsPage(parameters) {
	const page = await get('jobs', { q: parameters.q, cursor: parameters.cursor, limit: 25 });
	const list = table(page.items, (job) => job.id, {
		Job: (job) => [jobLink(job), job.description && note(job.description)],
		Schedule: (job) => (job.triggers.length ? job.triggers.map((trigger) => h('div', null, trigger.schedule)) : muted('On demand')),
		Next: next,
		Last: ({ last }) => last && [h('a', { href: href(`runs/${last.id}`) }, badge(last.status)), note(relative(last.endedAt))],
		Now: (job) => [job.holds.map(hold), load(job)],
		Actions: buttons,
	}, parameters.q ? 'No match here.' : 'There are no jobs yet.');
	return {
		title: 'Jobs',
		content: [heading('Jobs', search('Name or group', parameters.q)), card(null, [list, pager('jobs', parameters, page.next)])],
	};
}

export async function jobPage(_, id) {
	const [job, running, ended] = await Promise.all([
		get(`jobs/${id}`), get('runs', { job: id, status: 'RUNNING', limit: 10 }), get('runs', { job: id, limit: 10 })]);
	return {
		title: job.name,
		content: [
			heading(h('bdi', null, job.name), buttons(job)),
			job.description && h('p', { class: 'lead' }, job.description),
			job.holds.length > 0 && card('Why it is not running', h('div', { class: 'holds' }, job.holds.map(hold))),
			card('Job', facts({
				Code: job.source,
				Payload: job.payloadType,
				Overlap: job.exclusive ? 'One run at a time' : 'Allowed',
				Retries: job.retries,
				Queued: job.queued > 0 && h('a', { href: href('runs', { job: id, status: 'QUEUED' }) }, capped(job.queued, QUEUE_LIMIT)),
			})),
			job.triggers.length > 0 && card('Triggers', triggerTable(job.triggers)),
			running.items.length > 0 && card('Running', runTable(running.items, '', { showJob: false })),
			card('Latest runs', runTable(ended.items, 'No runs in the history.', { showJob: false }), h('a', { href: href('runs', { job: id }) }, 'All runs')),
			dataCard('Job data', job.data, job.unreadable),
			actionLog(job.actions),
		],
	};
}

export function triggerTable(triggers, showJob) {
	return table(triggers, (trigger) => trigger.id, {
		Job: showJob && ((trigger) => jobLink(trigger.job)),
		Schedule: (trigger) => [trigger.schedule, note(trigger.cron && [h('code', null, trigger.cron), ' · '], trigger.name), trigger.unreadable && note(trigger.unreadable)],
		State: (trigger) => badge(trigger.stopped ? 'STOPPED' : trigger.state),
		'Next times': !showJob && ((trigger) => trigger.state === 'NORMAL' && trigger.next.map((time) => h('div', null, date(time)))),
		Actions: ({ id, state, stopped }) => ({
			NORMAL: action('Pause', `triggers/${id}/pause`, 'Paused the trigger'),
			PAUSED: action('Resume', `triggers/${id}/resume`, 'Resumed the trigger'),
			ERROR: action('Reset', `triggers/${id}/reset`, 'Reset the trigger'),
		})[stopped ? 'ERROR' : state],
	});
}

function next(job) {
	const times = job.triggers.filter((trigger) => trigger.state === 'NORMAL').flatMap((trigger) => trigger.next);
	return times.length > 0 && relative(times.reduce((first, time) => (Date.parse(time) < Date.parse(first) ? time : first)));
}

function hold({ kind, message, run }) {
	return h('div', { class: 'hold' }, badge(kind), note(message, run && [' See run ', runLink(run), '.']));
}

function load({ running, queued }) {
	const counts = [running && `${running} running`, queued && `${capped(queued, QUEUE_LIMIT)} queued`].filter(Boolean);
	return counts.length > 0 && h('div', null, counts.join(', '));
}

function buttons({ id, name, payloadType, holds }) {
	return actions(
		action(payloadType ? 'Run…' : 'Run now', `jobs/${id}/runs`, `Queued a run of ${name}`, { 'data-payload': payloadType, 'data-name': name }),
		holds.some(({ kind }) => kind === 'PAUSED')
			? action('Resume', `jobs/${id}/resume`, `Resumed ${name}`)
			: action('Pause', `jobs/${id}/pause`, `Paused ${name}`));
}
