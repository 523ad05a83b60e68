import { get } from './api.js';
import { h } from './dom.js';
import { capped, duration, number } from './format.js';
import { triggerTable } from './jobs.js';
import { card, heading, href, note, runTable, tabs } from './parts.js';

const COUNT_LIMIT = 10_000;

export const FAILURES = 'FAILED,TIMED_OUT,ABANDONED';

export async function overviewPage({ hours }) {
	const [cluster, failures, errors] = await Promise.all([
		get('overview', { hours }), get('runs', { status: FAILURES, limit: 5 }), get('triggers', { state: 'ERROR', limit: 10 })]);
	const column = (name) => cluster.activity.map((point) => point[name] ?? null);
	const total = (name) => column(name).reduce((sum, value) => sum + value, 0);
	const times = cluster.activity.map((point) => Date.parse(point.start) / 1000);
	const step = cluster.stepMinutes === 1 ? 'per minute' : `per ${cluster.stepMinutes} minutes`;
	const period = cluster.stepMinutes === 1 ? 'in the last hour' : `in the last ${cluster.stepMinutes} hours`;
	return {
		title: 'Overview',
		content: [
			heading('Overview', tabs('Period', [['', '1 hour'], ['6', '6 hours'], ['24', '24 hours']], hours, (value) => href('', { hours: value }))),
			cluster.heldByStockNodes && h('p', { class: 'banner warn' }, 'Nodes of stock Quartz are alive. Quartet fires nothing until the last has gone.'),
			cluster.heldByOlderNodes && h('p', { class: 'banner warn' }, 'Nodes of Quartet 0.1 are alive. Newer nodes fire nothing until the last has gone.'),
			h('div', { class: 'tiles', 'data-key': 'tiles' },
				tile('Nodes', number(cluster.nodes), cluster.clustered ? cluster.scheduler : 'in memory', href('nodes')),
				tile('Running', number(cluster.running), `on ${number(cluster.threads)} threads`, href('runs', { status: 'RUNNING' })),
				tile('Due', capped(cluster.due, COUNT_LIMIT), cluster.due ? `oldest for ${duration(cluster.longestWaitMillis)}` : 'nothing is waiting',
					href('runs', { status: 'QUEUED' }), cluster.late > 0),
				tile('Succeeded', number(total('succeeded')), period, href('runs', { status: 'SUCCEEDED' })),
				tile('Failed', number(total('failed')), period, href('runs', { status: FAILURES }), total('failed') > 0)),
			h('div', { class: 'charts', 'data-key': 'charts' },
				chart('Throughput', `successes ${step}`), chart('Failures', `attempts ${step}`), chart('Lateness', 'from due to start')),
			errors.items.length > 0 && card('Triggers in error', triggerTable(errors.items, true), note(capped(cluster.errorTriggers, COUNT_LIMIT), ' in all')),
			card('Latest failures', runTable(failures.items, 'No failures in the history.'), h('a', { href: href('runs', { status: FAILURES }) }, 'All failures')),
		],
		charts: {
			Throughput: { times, bars: true, format: number, series: [{ label: 'Succeeded', tone: '--accent', values: column('succeeded') }] },
			Failures: { times, bars: true, format: number, series: [{ label: 'Failed', tone: '--bad', values: column('failed') }] },
			Lateness: {
				times,
				format: duration,
				series: [
					{ label: 'Worst', tone: '--warn', values: column('maxLatenessMillis') },
					{ label: 'Mean', tone: '--accent', values: column('meanLatenessMillis') }],
			},
		},
	};
}

function tile(label, value, detail, target, isAlarming) {
	return h('a', { class: 'tile', href: target }, note(label), h('strong', { class: isAlarming && 'bad-text' }, value), note(detail));
}

function chart(title, unit) {
	return card(title, h('div', { 'data-chart': title, role: 'img', 'aria-label': `Chart of ${title.toLowerCase()}` }), note(unit));
}
