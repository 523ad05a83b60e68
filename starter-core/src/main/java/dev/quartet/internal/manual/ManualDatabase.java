package dev.quartet.internal.manual;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import javax.sql.DataSource;

import dev.quartet.internal.jdbc.Connections;
import dev.quartet.internal.jdbc.SqlWork;
import org.jspecify.annotations.Nullable;

import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.util.ClassUtils;

/**
 * Memory mode's database, with an {@link UndoLog} for each connection.
 */
public final class ManualDatabase extends DelegatingDataSource {

	private static final String LISTENER = ManualDatabase.class.getPackageName() + ".RowListener";

	private final Map<String, StoreTable> tables = new HashMap<>();

	private ManualDatabase(DataSource pool) throws SQLException {
		super(pool);
		try (Connection connection = pool.getConnection()) {
			// H2 looks for a trigger's class there, and only when the trigger is created.
			ClassLoader former = ClassUtils.overrideThreadContextClassLoader(
					new ListenerLoader(connection.getMetaData().getClass().getClassLoader()));
			try {
				for (StoreTable table : StoreTable.all(connection)) {
					tables.put(table.name(), table);
					StoreTable.update(connection,
							"CREATE TRIGGER %1$s_CHANGES AFTER INSERT, UPDATE, DELETE ON %1$s FOR EACH ROW CALL '%2$s'"
								.formatted(table.name(), LISTENER),
							List.of());
				}
			}
			finally {
				Thread.currentThread().setContextClassLoader(former);
			}
		}
	}

	/** Prepares a new memory database, and returns the connections to use for it. */
	public static Connections over(Connections memory) throws SQLException {
		return new Connections(new ManualDatabase(memory.pool()), memory.poolSize(), null, memory.mayShare(),
				memory.memory());
	}

	@Override
	public Connection getConnection() throws SQLException {
		return (Connection) Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] { Connection.class },
				new UndoLog(super.getConnection(), tables));
	}

	/** Copies all rows, and returns the work that restores them. */
	static SqlWork<Boolean> snapshot(Connection connection) throws SQLException {
		Map<StoreTable, List<List<@Nullable Object>>> copy = new HashMap<>();
		for (StoreTable table : StoreTable.all(connection)) {
			copy.put(table, table.rows(connection));
		}
		return SqlWork.of((session) -> {
			for (Map.Entry<StoreTable, List<List<@Nullable Object>>> table : copy.entrySet()) {
				table.getKey().replaceRows(session.connection(), table.getValue());
			}
		});
	}

	/** Defines the listener where it sees both the private H2 and Quartet. */
	private static final class ListenerLoader extends ClassLoader {

		ListenerLoader(ClassLoader h2) {
			super(h2);
		}

		@Override
		protected Class<?> findClass(String name) throws ClassNotFoundException {
			if (!name.equals(LISTENER)) {
				return ManualDatabase.class.getClassLoader().loadClass(name);
			}
			try {
				byte[] code = new ClassPathResource("RowListener.class", ManualDatabase.class).getContentAsByteArray();
				return defineClass(name, code, 0, code.length);
			}
			catch (IOException ex) {
				throw new ClassNotFoundException(name, ex);
			}
		}

	}

}
