package dev.quartet.operations;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

import dev.quartet.execution.QueuedRun;
import dev.quartet.execution.RunStore;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Keeps the latest manual actions in memory.
 */
final class MemoryActionLog implements ActionLog {

	private static final int MAX_ACTIONS = 10_000;

	private final Map<String, Action> actions = new LinkedHashMap<>();

	private final RunStore runs;

	MemoryActionLog(RunStore runs) {
		this.runs = runs;
	}

	@Override
	public synchronized void record(Action action) {
		actions.put(action.id(), action);
		if (actions.size() > MAX_ACTIONS) {
			actions.remove(actions.keySet().iterator().next());
		}
	}

	@Override
	public synchronized Action start(Action action, QueuedRun run) throws JobPersistenceException {
		Action earlier = actions.get(action.id());
		if (earlier != null) {
			return earlier;
		}
		runs.enqueue(List.of(run), () -> forget(action));
		record(action);
		return action;
	}

	@Override
	public List<Action> ofJob(JobKey job, int limit) {
		return latest((action) -> action.job().equals(job), limit);
	}

	@Override
	public List<Action> onRun(String runId, int limit) {
		return latest((action) -> runId.equals(action.target()), limit);
	}

	private synchronized void forget(Action action) {
		actions.remove(action.id());
	}

	private synchronized List<Action> latest(Predicate<Action> test, int limit) {
		List<Action> all = new ArrayList<>(actions.values());
		Collections.reverse(all);
		return all.stream().filter(test).limit(limit).toList();
	}

}
