package dev.quartet.autoconfigure.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import com.zaxxer.hikari.util.Credentials;
import dev.quartet.internal.jdbc.ConnectFailures;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler's own pool. It copies nothing about where and as whom to connect: for
 * each new connection it asks the application's data source anew.
 */
public final class SchedulerPool extends HikariDataSource implements ConnectFailures {

	private static final int SIZE_WHEN_BORROWING = 6;

	private static final Duration IDLE_TIMEOUT_WHEN_BORROWING = Duration.ofSeconds(10);

	private final @Nullable DataSource application;

	private final Credentials configuredLogin;

	private final Connector connector = new Connector(this::connect, this::renew);

	/**
	 * Creates a pool that has not been started.
	 * @param application may be missing if this pool is given a URL
	 * @param configuredLogin for that URL, if the application's data source exposes none
	 */
	public SchedulerPool(@Nullable DataSource application, Credentials configuredLogin) {
		this.application = application;
		this.configuredLogin = configuredLogin;
		setDataSource(connector);
	}

	/** Takes over the limits that the application's pool implies for this one. */
	public void fitToApplication() {
		ApplicationPool pool = DataSources.poolIn(Objects.requireNonNull(application));
		if (pool instanceof HikariCpPool hikari) {
			setMaxLifetime(hikari.pool().getMaxLifetime());
			setKeepaliveTime(hikari.pool().getKeepaliveTime());
		}
		if (pool instanceof OtherDataSource) {
			// The scheduler's connections may count against that pool's limit.
			setMaximumPoolSize(SIZE_WHEN_BORROWING);
			setIdleTimeout(IDLE_TIMEOUT_WHEN_BORROWING.toMillis());
		}
	}

	/** Returns whether a pool other than HikariCP decides this one's schema. */
	public boolean hasSchemaOfOtherPool() {
		return getJdbcUrl() == null && getSchema() == null && getCatalog() == null && application != null
				&& DataSources.hikariIn(application) == null;
	}

	@Override
	public boolean isFailingToConnect() {
		HikariPoolMXBean running = getHikariPoolMXBean();
		return connector.isFailing() && running != null && running.getTotalConnections() < getMaximumPoolSize();
	}

	@Override
	public void close() {
		connector.close();
		super.close();
	}

	private Connection connect() throws SQLException {
		Overrides overrides = Overrides.of(this);
		if (getJdbcUrl() == null) {
			return DataSources.poolIn(Objects.requireNonNull(application)).open(overrides);
		}
		return overrides.connect(getJdbcUrl(), null, null,
				(overrides.login().getUsername() != null) ? ApplicationPool.NO_LOGIN : applicationsLogin());
	}

	private Credentials applicationsLogin() {
		Credentials login = (application != null) ? DataSources.poolIn(application).login() : configuredLogin;
		return (login.getUsername() != null) ? login : configuredLogin;
	}

	private void renew() {
		HikariPoolMXBean running = getHikariPoolMXBean();
		if (running != null) {
			running.softEvictConnections();
		}
	}

}
