package dev.quartet.dashboard.internal.view;

import java.util.List;
import java.util.Optional;

import dev.quartet.Run;
import dev.quartet.spi.Formats;
import dev.quartet.spi.LocalNode;
import dev.quartet.spi.TriggerSummary;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;

/**
 * Finds what a request names, by its id or by its name.
 */
public final class NameResolver {

	private final LocalNode node;

	public NameResolver(LocalNode node) {
		this.node = node;
	}

	public JobKey job(String name) throws JobPersistenceException {
		return findJob(name).orElseThrow(() -> ProblemException.notFound("No job is named '" + name + "'."));
	}

	/** The history outlives a job, so the job need not exist. */
	public JobKey jobOfRuns(String name) throws JobPersistenceException {
		return findExactly(name).orElseGet(() -> candidates(name).get(0));
	}

	public TriggerSummary trigger(String name) throws JobPersistenceException {
		List<TriggerKey> keys = candidates(name).stream()
			.map((key) -> new TriggerKey(key.getName(), key.getGroup()))
			.toList();
		return node.cluster()
			.triggers(keys)
			.stream()
			.findFirst()
			.orElseThrow(() -> ProblemException.notFound("No trigger is named '" + name + "'."));
	}

	public Run run(String id) {
		return node.jobs()
			.find(id)
			.orElseThrow(
					() -> ProblemException.notFound("No run has the id '" + id + "', or it has left the history."));
	}

	private Optional<JobKey> findJob(String name) throws JobPersistenceException {
		Optional<JobKey> exact = findExactly(name);
		if (exact.isPresent()) {
			return exact;
		}
		List<JobKey> alike = node.declaredJobs()
			.stream()
			.filter((key) -> Formats.jobName(key).equalsIgnoreCase(name.strip()))
			.toList();
		if (alike.size() > 1) {
			throw ProblemException.conflict("'" + name + "' fits several jobs that differ in letter case: "
					+ alike.stream().map(Formats::jobName).sorted().toList());
		}
		return alike.stream().findFirst();
	}

	private Optional<JobKey> findExactly(String name) throws JobPersistenceException {
		for (JobKey key : candidates(name)) {
			if (node.cluster().exists(key)) {
				return Optional.of(key);
			}
		}
		return Optional.empty();
	}

	private static List<JobKey> candidates(String name) {
		List<String> parts = name.startsWith(KeyRef.PACKED) ? UrlTokens.unpack(name.substring(1), 2) : null;
		return (parts != null && !parts.get(0).isEmpty()) ? List.of(new JobKey(parts.get(1), parts.get(0)))
				: Formats.jobKeys(name);
	}

}
