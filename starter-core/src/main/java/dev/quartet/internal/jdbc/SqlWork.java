package dev.quartet.internal.jdbc;

import java.sql.SQLException;

import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;

/**
 * What a transaction does.
 */
@FunctionalInterface
public interface SqlWork<T extends @Nullable Object> {

	T apply(Session session) throws SQLException, JobPersistenceException;

	static SqlWork<Boolean> of(Step step) {
		return (session) -> {
			step.apply(session);
			return true;
		};
	}

	/** Work without a result. */
	@FunctionalInterface
	interface Step {

		void apply(Session session) throws SQLException, JobPersistenceException;

	}

}
