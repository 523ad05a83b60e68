package dev.quartet.jdbc;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import java.util.function.Consumer;

import javax.sql.DataSource;

import org.jspecify.annotations.Nullable;

import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * Keeps Flyway inside one PostgreSQL transaction. Flyway changes the session's search
 * path and role, and changes them back later. Behind a pooler, separate transactions
 * would do that on different server connections, and leave the change to other clients.
 */
final class OneTransaction {

	private static final Set<String> IGNORED = Set.of("commit", "setAutoCommit", "close");

	private OneTransaction() {
	}

	/** Runs the work in the session's transaction, and commits it. */
	static void run(Session session, Consumer<DataSource> work) throws SQLException {
		Connection connection = session.connection();
		Connection pinned = (Connection) Proxy.newProxyInstance(OneTransaction.class.getClassLoader(),
				new Class<?>[] { Connection.class }, (proxy, method, arguments) -> IGNORED.contains(method.getName())
						? null : call(connection, method, arguments));
		work.accept(new SingleConnectionDataSource(pinned, false));
		session.sql("forget-migration-settings").update();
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
