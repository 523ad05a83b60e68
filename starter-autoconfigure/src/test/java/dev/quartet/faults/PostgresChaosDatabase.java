package dev.quartet.faults;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import javax.sql.DataSource;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.FaultProxy;
import dev.quartet.testbed.PostgresServer;

/**
 * A PostgreSQL server of its own for a chaos run.
 */
final class PostgresChaosDatabase implements ChaosDatabase {

	private final PostgresServer server = PostgresServer.start();

	private final Database database = server.newDatabase();

	private final List<FaultProxy> proxies = new CopyOnWriteArrayList<>();

	@Override
	public DataSource dataSource() {
		return database.dataSource();
	}

	@Override
	public String[] properties() {
		return database.properties();
	}

	@Override
	public Link newLink() {
		FaultProxy proxy = FaultProxy.start(database);
		proxies.add(proxy);
		return new ProxiedLink(proxy);
	}

	@Override
	public void stop() {
		server.stop();
	}

	@Override
	public void startAgain() {
		server.startAgain();
	}

	@Override
	public void close() {
		proxies.forEach(FaultProxy::close);
		server.close();
	}

	private record ProxiedLink(FaultProxy proxy) implements Link {

		@Override
		public String[] properties() {
			return proxy.database().properties();
		}

		@Override
		public void cut() {
			proxy.cut();
		}

		@Override
		public void silence() {
			proxy.silence();
		}

		@Override
		public void restore() {
			proxy.restore();
		}

		@Override
		public void loseCommitReply(String text) {
			proxy.loseCommitReply(text).awaitSprung(TestCluster.PATIENCE);
		}

	}

}
