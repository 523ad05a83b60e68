package dev.quartet.dashboard.view;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import dev.quartet.Run;
import dev.quartet.internal.definition.JobNames;
import dev.quartet.internal.engine.Engine;
import dev.quartet.internal.run.HistoryEntry;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.spi.Operations;
import dev.quartet.spi.RunFacts;
import dev.quartet.spi.TriggerFacts;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;

/**
 * Finds what a request names, by its id or by its name.
 */
public final class Names {

	private final Engine engine;

	public Names(Engine engine) {
		this.engine = engine;
	}

	public JobKey job(String name) throws JobPersistenceException {
		return findJob(name).orElseThrow(() -> Refusal.notFound("No job is named '" + name + "'."));
	}

	/** The history outlives a job, so this need not exist. */
	public JobKey jobOfRuns(String name) throws JobPersistenceException {
		return findExactly(name).orElseGet(() -> candidates(name).get(0));
	}

	/** A run has only its job's name, in which a dot may or may not end a group. */
	public JobKey jobOf(Run run) throws JobPersistenceException {
		List<JobKey> keys = JobNames.candidates(run.job());
		if (keys.size() == 1) {
			return keys.get(0);
		}
		Operations operations = engine.operations();
		return Stream
			.of(operations.triggers(List.of(QueuedRun.keyOf(run.id()))).stream().map(TriggerFacts::job),
					operations.running().stream().filter((running) -> running.id().equals(run.id())).map(RunFacts::job),
					engine.runLookup().finished(List.of(run.id())).stream().map(HistoryEntry::job))
			.flatMap((jobs) -> jobs)
			.findFirst()
			.orElse(keys.get(0));
	}

	public TriggerFacts trigger(String name) throws JobPersistenceException {
		List<TriggerKey> keys = candidates(name).stream()
			.map((key) -> new TriggerKey(key.getName(), key.getGroup()))
			.toList();
		return engine.operations()
			.triggers(keys)
			.stream()
			.findFirst()
			.orElseThrow(() -> Refusal.notFound("No trigger is named '" + name + "'."));
	}

	public Run run(String id) {
		return engine.jobs()
			.find(id)
			.orElseThrow(() -> Refusal.notFound("No run has the id '" + id + "', or it has left the history."));
	}

	private Optional<JobKey> findJob(String name) throws JobPersistenceException {
		Optional<JobKey> exact = findExactly(name);
		if (exact.isPresent()) {
			return exact;
		}
		List<JobKey> alike = engine.catalog()
			.details()
			.stream()
			.map(JobDetail::getKey)
			.filter((key) -> JobNames.of(key).equalsIgnoreCase(name.strip()))
			.toList();
		if (alike.size() > 1) {
			throw Refusal.conflict("'" + name + "' fits several jobs that differ in letter case: "
					+ alike.stream().map(JobNames::of).sorted().toList());
		}
		return alike.stream().findFirst();
	}

	private Optional<JobKey> findExactly(String name) throws JobPersistenceException {
		for (JobKey key : candidates(name)) {
			if (engine.store().checkExists(key)) {
				return Optional.of(key);
			}
		}
		return Optional.empty();
	}

	private static List<JobKey> candidates(String name) {
		List<String> parts = name.startsWith(Ref.PACKED) ? Tokens.unpack(name.substring(1), 2) : null;
		return (parts != null && !parts.get(0).isEmpty()) ? List.of(new JobKey(parts.get(1), parts.get(0)))
				: JobNames.candidates(name);
	}

}
