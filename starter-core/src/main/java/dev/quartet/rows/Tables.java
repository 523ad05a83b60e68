package dev.quartet.rows;

import java.time.Duration;
import java.util.function.Consumer;

import dev.quartet.cluster.Broadcaster;
import dev.quartet.cluster.DatabaseClock;
import dev.quartet.execution.JobCatalog;
import dev.quartet.history.History;
import dev.quartet.jdbc.Blobs;
import org.quartz.JobKey;

/**
 * Everything that reads and writes one scheduler's rows.
 */
public record Tables(Blobs blobs, JobRows jobs, TriggerRows triggers, TriggerWriter writer, CalendarRows calendars,
		Pauses pauses, RunRows runs, Removals removals, History history, StockQuartz stock, Blocking blocking) {

	/**
	 * Wires the parts.
	 * @param onJobLapsed is told of a job that was deleted with its last trigger
	 */
	public static Tables create(Blobs blobs, JobCatalog catalog, Broadcaster broadcaster, DatabaseClock clock,
			Duration misfireThreshold, Consumer<JobKey> onJobLapsed) {
		JobRows jobs = new JobRows(blobs, catalog);
		TriggerRows triggers = new TriggerRows(blobs);
		StockQuartz stock = new StockQuartz(catalog);
		Blocking blocking = new Blocking(stock);
		TriggerWriter writer = new TriggerWriter(blobs, jobs, triggers, blocking, broadcaster);
		RunRows runs = new RunRows(blobs, blocking, broadcaster);
		History history = new History(blobs);
		return new Tables(blobs, jobs, triggers, writer,
				new CalendarRows(blobs, triggers, writer, clock, misfireThreshold),
				new Pauses(jobs, triggers, blocking, broadcaster), runs,
				new Removals(blobs, triggers, runs, history, broadcaster, clock, onJobLapsed), history, stock,
				blocking);
	}

}
