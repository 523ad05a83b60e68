package dev.quartet.internal.memory;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;

import javax.sql.DataSource;

import dev.quartet.internal.jdbc.Connections;
import dev.quartet.internal.jdbc.Dialect;
import dev.quartet.internal.migration.Schema;
import dev.quartet.internal.support.Resources;
import org.quartz.SchedulerConfigException;

/**
 * A new H2 database in memory, with the scheduler's tables under the default prefix.
 */
public final class MemoryDatabase implements AutoCloseable {

	private static final String URL = "jdbc:h2:mem:%s;DB_CLOSE_ON_EXIT=FALSE;QUERY_CACHE_SIZE=128";

	/** Every open transaction that schedules holds a connection, and they cost little. */
	private static final int POOL_SIZE = Integer.MAX_VALUE;

	private final DataSource pool;

	public MemoryDatabase() throws SchedulerConfigException {
		try {
			Class<?> type = H2ClassLoader.instance().loadClass("org.h2.jdbcx.JdbcConnectionPool");
			this.pool = (DataSource) type.getMethod("create", String.class, String.class, String.class)
				.invoke(null, URL.formatted(UUID.randomUUID()), "", "");
			type.getMethod("setMaxConnections", int.class).invoke(pool, POOL_SIZE);
			try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement()) {
				for (String script : Schema.SCRIPTS) {
					statement.execute(Resources.read(Dialect.H2.script(script)));
				}
			}
		}
		catch (IOException | ReflectiveOperationException | SQLException ex) {
			throw new SchedulerConfigException("The scheduler's in-memory database could not be created: " + ex, ex);
		}
	}

	public Connections connections() {
		return new Connections(pool, POOL_SIZE, null);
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
