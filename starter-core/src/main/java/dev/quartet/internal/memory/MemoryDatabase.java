package dev.quartet.internal.memory;

import java.io.IOException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;

import dev.quartet.internal.jdbc.Connections;
import dev.quartet.internal.jdbc.Dialect;
import dev.quartet.internal.jdbc.PrivateDatabase;
import dev.quartet.internal.migration.Schema;
import dev.quartet.internal.support.Resources;
import org.quartz.SchedulerConfigException;

import org.springframework.util.ReflectionUtils;

/**
 * A new H2 database in memory, with the scheduler's tables under the default prefix.
 */
public final class MemoryDatabase implements PrivateDatabase, AutoCloseable {

	/** H2's own shutdown hook would close the database before the jobs have drained. */
	private static final String URL = "jdbc:h2:mem:%s;DB_CLOSE_ON_EXIT=FALSE;ANALYZE_AUTO=0";

	/** Every open transaction that schedules holds a connection, and they cost little. */
	private static final int POOL_SIZE = Integer.MAX_VALUE;

	private final MemoryPool pool;

	private final Method getSession;

	private final Method setLockTimeout;

	public MemoryDatabase() throws SchedulerConfigException {
		try {
			ClassLoader h2 = H2ClassLoader.instance();
			this.getSession = h2.loadClass("org.h2.jdbc.JdbcConnection").getMethod("getSession");
			this.setLockTimeout = h2.loadClass("org.h2.engine.SessionLocal").getMethod("setLockTimeout", int.class);
			this.pool = new MemoryPool((Driver) h2.loadClass("org.h2.Driver").getConstructor().newInstance(),
					URL.formatted(UUID.randomUUID()));
			try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement()) {
				for (String script : Schema.SCRIPTS) {
					statement.execute(Resources.read(Dialect.H2.script(script)));
				}

				// Or each statement that the pool keeps would hold on to its last result.
				statement.execute("SET OPTIMIZE_REUSE_RESULTS 0");
			}
		}
		catch (IOException | ReflectiveOperationException | SQLException ex) {
			throw new SchedulerConfigException("The scheduler's in-memory database could not be created: " + ex, ex);
		}
	}

	public Connections connections() {
		return new Connections(pool, POOL_SIZE, null, (other) -> false, this);
	}

	@Override
	public void setLockTimeout(Connection connection, int millis) throws SQLException {
		ReflectionUtils.invokeMethod(setLockTimeout,
				ReflectionUtils.invokeMethod(getSession, connection.unwrap(getSession.getDeclaringClass())), millis);
	}

	/** H2 drops the database once the last connection that is in use has come back. */
	@Override
	public void close() {
		pool.close();
	}

}
