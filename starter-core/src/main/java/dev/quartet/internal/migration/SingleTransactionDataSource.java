package dev.quartet.internal.migration;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import java.util.function.Consumer;

import javax.sql.DataSource;

import dev.quartet.internal.jdbc.Session;
import org.jspecify.annotations.Nullable;

import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * Keeps Flyway inside one PostgreSQL transaction. Flyway changes the session's search
 * path and role, and changes them back later. Behind a pooler, separate transactions
 * would do that on different server connections, and leave the change to other clients.
 */
final class SingleTransactionDataSource {

	private static final Set<String> IGNORED = Set.of("commit", "setAutoCommit", "close");

	private SingleTransactionDataSource() {
	}

	/** Runs the work in the session's transaction, and commits it. */
	static void run(Session session, Consumer<DataSource> work) throws SQLException {
		Connection connection = session.connection();
		Connection pinned = (Connection) Proxy.newProxyInstance(SingleTransactionDataSource.class.getClassLoader(),
				new Class<?>[] { Connection.class }, (proxy, method, arguments) -> IGNORED.contains(method.getName())
						? null : call(connection, method, arguments));
		work.accept(new SingleConnectionDataSource(pinned, false));
		// Flyway restores these two by setting them. Where that gave the default, it is
		// no longer a setting of the session.
		session
			.sql("""
					SELECT (SELECT set_config('search_path', NULL, false) FROM pg_settings WHERE name = 'search_path' AND setting = reset_val),
					       (SELECT set_config('role', 'none', false) WHERE current_user = session_user)""")
			.update();
		connection.commit();
	}

	private static @Nullable Object call(Connection connection, Method method, Object[] arguments) throws Throwable {
		try {
			return method.invoke(connection, arguments);
		}
		catch (InvocationTargetException ex) {
			throw ex.getTargetException();
		}
	}

}
