package dev.quartet.internal.store;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

import javax.sql.DataSource;

import org.springframework.jdbc.datasource.DelegatingDataSource;

import static dev.quartet.internal.store.TestCluster.eventually;

/**
 * A data source that stops a transaction in front of a chosen statement.
 */
final class Breakpoint extends DelegatingDataSource {

	private final CountDownLatch released = new CountDownLatch(1);

	private volatile Predicate<String> chosen = (statement) -> false;

	private volatile boolean reached;

	Breakpoint(DataSource pool) {
		super(pool);
	}

	void stopBefore(String startOfStatement) {
		stopBefore((statement) -> statement.startsWith(startOfStatement));
	}

	void stopBefore(Predicate<String> statements) {
		chosen = statements;
	}

	void awaitStop() {
		eventually().until(() -> reached);
	}

	void release() {
		released.countDown();
	}

	@Override
	public Connection getConnection() throws SQLException {
		Connection connection = super.getConnection();
		return (Connection) Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] { Connection.class },
				(proxy, method, arguments) -> {
					if (method.getName().equals("prepareStatement") && chosen.test((String) arguments[0])) {
						reached = true;
						if (!released.await(1, TimeUnit.MINUTES)) {
							throw new SQLException("The test never released the statement");
						}
					}
					try {
						return method.invoke(connection, arguments);
					}
					catch (InvocationTargetException ex) {
						throw ex.getTargetException();
					}
				});
	}

}
