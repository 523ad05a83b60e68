package dev.quartet.store;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

import javax.sql.DataSource;

import org.springframework.jdbc.datasource.DelegatingDataSource;

import static dev.quartet.store.TestCluster.eventually;

/**
 * A data source that stops a transaction in front of a chosen statement.
 */
final class Breakpoint extends DelegatingDataSource {

	private final CountDownLatch released = new CountDownLatch(1);

	private volatile String start;

	private volatile boolean reached;

	Breakpoint(DataSource pool) {
		super(pool);
	}

	void stopBefore(String startOfStatement) {
		start = startOfStatement;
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
					if (start != null && method.getName().equals("prepareStatement")
							&& ((String) arguments[0]).startsWith(start)) {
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
