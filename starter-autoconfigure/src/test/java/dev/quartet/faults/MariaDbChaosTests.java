package dev.quartet.faults;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import javax.sql.DataSource;

import dev.quartet.testbed.Database;
import dev.quartet.testbed.FaultProxy;
import dev.quartet.testbed.MySqlServer;
import org.junit.jupiter.api.Test;

import org.springframework.boot.actuate.endpoint.web.Link;

class MariaDbChaosTests {

	@Test
	void clusterKeepsItsPromisesUnderMixedFaults() throws Exception {
		try (ChaosDatabase database = new OwnServer()) {
			ChaosRun.configured().keepsThePromisesOn(database);
		}
	}

	private static final class OwnServer implements ChaosDatabase {

		private final MySqlServer server = MySqlServer.startMariaDb();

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
			return new BlindLink(proxy);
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

	}

	/** The proxy can't read this protocol, so it can't aim at a commit. */
	private record BlindLink(FaultProxy proxy) implements ChaosDatabase.Link {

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

	}

}
