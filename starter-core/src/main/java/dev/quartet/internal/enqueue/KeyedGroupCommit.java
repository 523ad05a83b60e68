package dev.quartet.internal.enqueue;

import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Dialect;
import dev.quartet.internal.jdbc.SqlErrors;
import dev.quartet.internal.jdbc.SqlWork;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.RunWriter;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Stores the keyed runs that threads bring at the same time, outside any transaction,
 * with one commit. It takes only the easy case, a free key. MySQL has no part in it,
 * because its inserts can't refuse to wait.
 */
final class KeyedGroupCommit {

	private static final String SERIALIZATION_FAILURE = "40001";

	private final GroupCommit<JobKey, Offer> groups = new GroupCommit<>((job, offers) -> write(offers));

	private final Database database;

	private final RunWriter runs;

	KeyedGroupCommit(Database database, RunWriter runs) {
		this.database = database;
		this.runs = runs;
	}

	boolean takes(QueuedRun run) {
		return (database.dialect() == Dialect.POSTGRESQL || database.isMariaDb()) && !runs.needsTransaction(run);
	}

	/** Returns false if the run is not stored, and needs a transaction of its own. */
	boolean store(QueuedRun run) throws SQLException, JobPersistenceException {
		Offer offer = new Offer(run, new AtomicBoolean());
		groups.store(run.job(), offer, run.size());
		return offer.stored().get();
	}

	private void write(Supplier<List<Offer>> offers) throws SQLException, JobPersistenceException {
		SqlWork<Set<String>> work = (session) -> runs.insertWithFreeKeys(session,
				offers.get().stream().map(Offer::run).toList());
		try {
			Set<String> stored = database.isMariaDb() ? database.transaction(Timeouts.LONG, work)
					: database.statement(Timeouts.LONG, work);
			offers.get().forEach((offer) -> offer.stored().set(stored.contains(offer.run().id())));
		}
		catch (SQLException ex) {
			// Another transaction is changing a key, and only that key's caller may wait.
			if (!SqlErrors.isLockTimeout(ex) && !SqlErrors.isDeadlock(ex) && !SqlErrors.isDuplicateKey(ex)
					&& !SERIALIZATION_FAILURE.equals(ex.getSQLState())) {
				throw ex;
			}
		}
	}

	private record Offer(QueuedRun run, AtomicBoolean stored) {
	}

}
