import uPlot from './uPlot.esm.js';

const HEIGHT = 170;

const plots = new Map();

const sizes = new ResizeObserver((entries) => entries.forEach(({ target }) =>
	plots.get(target)?.setSize({ width: target.clientWidth, height: HEIGHT })));

const color = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(name);

const clock = (seconds) => new Date(seconds * 1000).toLocaleTimeString(undefined, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });

matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => plots.forEach((plot) => plot.redraw(true, true)));

/** Draws into each element whose data-chart names one of the charts, and drops the plots of other pages. */
export function drawCharts(charts) {
	for (const [element, plot] of plots) {
		if (!element.isConnected) {
			sizes.unobserve(element);
			plot.destroy();
			plots.delete(element);
		}
	}
	for (const element of document.querySelectorAll('[data-chart]')) {
		const chart = charts[element.dataset.chart];
		const data = [chart.times, ...chart.series.map((series) => series.values)];
		if (plots.has(element)) {
			plots.get(element).setData(data);
		} else {
			plots.set(element, new uPlot(options(chart, element.clientWidth), data, element));
			sizes.observe(element);
		}
	}
}

function options({ series, format, bars }, width) {
	const axis = { stroke: color('--muted'), font: '11px system-ui, sans-serif', ticks: { show: false } };
	const steps = Array.from({ length: 10 }, (_, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat();
	return {
		width,
		height: HEIGHT,
		padding: [10, 12, 0, 0],
		cursor: { y: false, drag: { x: false }, points: { show: !bars && undefined } },
		scales: {
			x: { range: (_, min, max) => [min - (max - min) / 100, max + (max - min) / 100] },
			y: { range: (_, min, max) => [0, Math.max(max ?? 0, 4) * 1.1] },
		},
		axes: [
			{ ...axis, size: 26, space: 70, grid: { show: false }, values: (_, ticks) => ticks.map(clock) },
			{ ...axis, size: 58, incrs: steps, grid: { stroke: color('--line'), width: 1 }, values: (_, ticks) => ticks.map(format) },
		],
		series: [
			{ label: 'At', value: (_, time) => (time === null ? '–' : clock(time)) },
			...series.map(({ label, tone }) => ({
				label,
				stroke: color(tone),
				value: (_, value) => (value === null ? '–' : format(value)),
				...(bars
					? { fill: color(tone), width: 0, paths: uPlot.paths.bars({ size: [0.72] }), points: { show: false } }
					: { width: 1.5, points: { show: true, size: 3, fill: color(tone) } }),
			})),
		],
	};
}
