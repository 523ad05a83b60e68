package dev.quartet.autoconfigure.internal.pool;

import java.io.PrintWriter;
import java.io.Writer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;

import dev.quartet.internal.jdbc.ConnectFailures;
import dev.quartet.internal.jdbc.Server;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.jdbc.datasource.AbstractDataSource;

/**
 * Opens the connections of the scheduler's pool, and keeps them all on the server that a
 * new connection reaches. A former primary may go on answering, so this also connects now
 * and then just to see where that leads.
 */
final class Connector extends AbstractDataSource {

	private static final Logger log = LoggerFactory.getLogger(Connector.class);

	private static final Duration CHECK_INTERVAL = Duration.ofSeconds(10);

	private final Callable<Connection> source;

	private final Runnable renewPool;

	private final Thread checker = new Thread(null, this::checkUntilClosed, "quartet-server-check", 0, false);

	private volatile @Nullable Server current;

	private volatile boolean failing;

	private volatile boolean closed;

	/**
	 * Creates a connector.
	 * @param renewPool has the pool replace each connection once it is idle
	 */
	Connector(Callable<Connection> source, Runnable renewPool) {
		this.source = source;
		this.renewPool = renewPool;
		this.checker.setContextClassLoader(Thread.currentThread().getContextClassLoader());
		this.checker.setDaemon(true);
	}

	@Override
	public Connection getConnection() throws SQLException {
		OpenConnection opened = new ConnectAttempts(this::attempt).await(() -> closed);
		failing = false;
		follow(opened.server());
		return opened.until(() -> !Objects.requireNonNull(current).id().equals(opened.server().id()));
	}

	/** The source already knows the pool's login. */
	@Override
	public Connection getConnection(String username, String password) throws SQLException {
		return getConnection();
	}

	/** HikariCP waits this long, when it closes, for an attempt that is under way. */
	@Override
	public int getLoginTimeout() {
		return (int) ConnectAttempts.INTERVAL.toSeconds() + 1;
	}

	@Override
	public void setLoginTimeout(int seconds) {
		// The timeouts of the application's driver apply.
	}

	/** Actuator reads this when it lists the pool's settings. */
	@Override
	public PrintWriter getLogWriter() {
		return new PrintWriter(Writer.nullWriter());
	}

	boolean isFailing() {
		return failing;
	}

	void close() {
		closed = true;
		checker.interrupt();
	}

	private OpenConnection attempt() throws Exception {
		try {
			OpenConnection opened = new OpenConnection(source.call());
			SQLException refusal = refusalOf(opened.server());
			if (refusal != null) {
				opened.close();
				throw refusal;
			}
			return opened;
		}
		catch (SQLException | RuntimeException ex) {
			failing = ex instanceof RuntimeException || ConnectFailures.isFromDriver(ex);
			throw ex;
		}
	}

	private @Nullable SQLException refusalOf(Server server) {
		Server known = current;
		if (server.readOnly()) {
			return new SQLTransientConnectionException("The database's address leads to a read-only server", "25006");
		}
		if (known != null && !Objects.equals(known.database(), server.database())) {
			return new SQLTransientConnectionException("The data source now leads to the database '" + server.database()
					+ "', but the scheduler is in '" + known.database() + "'; set quartet.datasource.url", "08004");
		}
		return null;
	}

	private synchronized void follow(Server server) {
		Server former = current;
		current = server;
		if (former == null) {
			checker.start();
		}
		else if (!former.equals(server)) {
			log.info("The database's {} has changed, so the scheduler renews its connections",
					former.id().equals(server.id()) ? "login" : "server");
			renewPool.run();
		}
	}

	private void checkUntilClosed() {
		while (!closed) {
			try {
				Thread.sleep(CHECK_INTERVAL.toMillis());
				getConnection().close();
			}
			catch (InterruptedException ex) {
				return;
			}
			catch (Throwable ex) {
				log.debug("Could not check which server the database's address leads to", ex);
			}
		}
	}

}
