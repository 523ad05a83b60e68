package dev.quartet.internal.memory;

import java.io.IOException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;

import javax.sql.DataSource;

import dev.quartet.internal.jdbc.Connections;
import dev.quartet.internal.jdbc.Dialect;
import dev.quartet.internal.jdbc.PrivateDatabase;
import dev.quartet.internal.migration.Schema;
import dev.quartet.internal.store.MemoryRunRepository;
import dev.quartet.internal.support.Resources;
import org.quartz.SchedulerConfigException;

import org.springframework.util.ReflectionUtils;

/**
 * A new H2 database in memory, with the scheduler's tables under the default prefix.
 */
public final class MemoryDatabase implements PrivateDatabase, AutoCloseable {

	/** H2's own shutdown hook would close the database before the jobs have drained. */
	private static final String URL = "jdbc:h2:mem:%s;DB_CLOSE_ON_EXIT=FALSE;QUERY_CACHE_SIZE=128;ANALYZE_AUTO=0";

	/** Every open transaction that schedules holds a connection, and they cost little. */
	private static final int POOL_SIZE = Integer.MAX_VALUE;

	private final DataSource pool;

	private final Method getSession;

	private final Method setLockTimeout;

	public MemoryDatabase() throws SchedulerConfigException {
		try {
			ClassLoader h2 = H2ClassLoader.instance();
			this.getSession = h2.loadClass("org.h2.jdbc.JdbcConnection").getMethod("getSession");
			this.setLockTimeout = h2.loadClass("org.h2.engine.SessionLocal").getMethod("setLockTimeout", int.class);
			Class<?> type = h2.loadClass("org.h2.jdbcx.JdbcConnectionPool");
			this.pool = (DataSource) type.getMethod("create", String.class, String.class, String.class)
				.invoke(null, URL.formatted(UUID.randomUUID()), "", "");
			type.getMethod("setMaxConnections", int.class).invoke(pool, POOL_SIZE);
			try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement()) {
				for (String script : Schema.SCRIPTS) {
					statement.execute(Resources.read(Dialect.H2.script(script)));
				}
				statement.execute(MemoryRunRepository.INDEX);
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
		try {
			pool.getClass().getMethod("dispose").invoke(pool);
		}
		catch (ReflectiveOperationException ex) {
			throw new IllegalStateException(ex);
		}
	}

}
