package dev.quartet.internal.memory;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

import org.jspecify.annotations.Nullable;

import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.jdbc.support.JdbcUtils;

/**
 * A pool without a limit, whose connections keep their prepared statements. Parsing takes
 * H2 longer than executing, and its own cache leaves out locking queries and is emptied
 * whenever a connection returns to H2's own pool.
 */
final class MemoryPool extends AbstractDataSource {

	private static final int MAX_IDLE = 16;

	private static final int MAX_STATEMENTS = 200;

	private final Driver driver;

	private final String url;

	private final Deque<Connection> idle = new ArrayDeque<>();

	private boolean closed;

	MemoryPool(Driver driver, String url) {
		this.driver = driver;
		this.url = url;
	}

	@Override
	public synchronized Connection getConnection() throws SQLException {
		if (closed) {
			throw new SQLException("The scheduler's in-memory database has been closed");
		}
		return idle.isEmpty() ? proxy(Connection.class, new Pooled(driver.connect(url, new Properties()))) : idle.pop();
	}

	@Override
	public Connection getConnection(String username, String password) throws SQLException {
		return getConnection();
	}

	synchronized void close() {
		closed = true;
		while (!idle.isEmpty()) {
			JdbcUtils.closeConnection(idle.pop());
		}
	}

	private synchronized boolean takeBack(Connection connection) {
		return !closed && idle.size() < MAX_IDLE && idle.offerFirst(connection);
	}

	private static <T> T proxy(Class<T> type, InvocationHandler handler) {
		return type.cast(Proxy.newProxyInstance(MemoryPool.class.getClassLoader(), new Class<?>[] { type }, handler));
	}

	private static @Nullable Object forward(Object target, Method method, Object @Nullable [] arguments)
			throws Throwable {
		try {
			return method.invoke(target, arguments);
		}
		catch (InvocationTargetException ex) {
			throw ex.getTargetException();
		}
	}

	private final class Pooled implements InvocationHandler {

		private final Connection connection;

		private final Map<String, PreparedStatement> statements = new HashMap<>();

		Pooled(Connection connection) {
			this.connection = connection;
		}

		@Override
		public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
			if (method.getName().equals("prepareStatement") && arguments != null && arguments.length == 1) {
				return prepare((String) arguments[0]);
			}
			if (method.getName().equals("close") && takeBack((Connection) proxy)) {
				return null;
			}
			return forward(connection, method, arguments);
		}

		private PreparedStatement prepare(String sql) throws SQLException {
			PreparedStatement kept = statements.remove(sql);
			PreparedStatement statement = (kept != null) ? kept : connection.prepareStatement(sql);
			return proxy(PreparedStatement.class, (proxy, method, arguments) -> {
				if (!method.getName().equals("close")) {
					return forward(statement, method, arguments);
				}
				if (statements.size() == MAX_STATEMENTS) {
					// Lists of every length make statements that are seldom used again.
					statements.clear();
				}
				statement.clearParameters();
				statement.clearBatch();
				statements.put(sql, statement);
				return null;
			});
		}

	}

}
