package dev.quartet.firing;

import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;

import dev.quartet.Run;
import dev.quartet.execution.ActiveRun;
import dev.quartet.execution.ActiveRuns;
import dev.quartet.execution.Stop;
import dev.quartet.jdbc.Patience;
import dev.quartet.support.BackgroundLoop;
import dev.quartet.support.BackgroundLoops;
import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;

/**
 * Carries cancellations to this node's runs, and their progress to the database.
 */
final class RunNotes implements BackgroundLoop.Duty {

	private static final Duration INTERVAL = Duration.ofMillis(500);

	private final Node node;

	private final BackgroundLoop loop;

	private final AtomicBoolean cancels = new AtomicBoolean();

	RunNotes(Node node, BackgroundLoops loops) {
		this.node = node;
		this.loop = loops.add("run-notes", this);
	}

	void lookForCancels() {
		if (!node.execution().runs().all().isEmpty()) {
			cancels.set(true);
			loop.wake();
		}
	}

	@Override
	public Duration step() throws SQLException, JobPersistenceException {
		ActiveRuns runs = node.execution().runs();
		if (cancels.getAndSet(false)) {
			for (String id : node.database()
				.statement(Patience.BRIEF, (session) -> session.sql("cancelled-firings").strings())) {
				ActiveRun run = runs.get(id);
				if (run != null) {
					run.stop(Stop.CANCELLED);
				}
			}
		}
		Map<String, Run.Progress> progress = new LinkedHashMap<>();
		for (ActiveRun run : runs.all()) {
			Run.Progress latest = run.lease().isValid() ? run.takeProgress() : null;
			if (latest != null) {
				progress.put(run.firing().id(), latest);
			}
		}
		if (!progress.isEmpty()) {
			node.database().transaction(Patience.BRIEF, (session) -> {
				node.membership().fence(session, node.membership().lease());
				UnaryOperator<@Nullable String> text = node.tables().history().encoding().of(session);
				return session.sql("store-progress")
					.texts("id", progress.keySet())
					.numbers("percent", progress.values(), Run.Progress::percent)
					.texts("message", progress.values(), (latest) -> text.apply(latest.message()))
					.update();
			});
		}
		return INTERVAL;
	}

}
