package dev.quartet.faults;

import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.Outcome;
import dev.quartet.faults.Ledger.Visit;
import dev.quartet.faults.Workload.Serial;
import dev.quartet.faults.Workload.Task;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.FaultProxy;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;

import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;

import static dev.quartet.faults.TestCluster.eventually;
import static dev.quartet.faults.Workload.HELD;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What a node does when opening a connection is slow or impossible.
 */
@Tag("slow")
class ReconnectTests {

	@AutoClose
	private final TestCluster cluster = TestCluster.withQuickTimings();

	private final Database database = TestPostgres.newDatabase();

	private final FaultProxy proxy = cluster.own(FaultProxy.start(database));

	private final Observer observer = new Observer(database);

	@Scenario
	void nodeThatCanOpenNoConnectionHandsOverItsRunsAndReturns() throws Exception {
		LocalNode victim = cluster.embed("victim", proxy.database().properties());
		String run = victim.enqueue(new Serial(HELD));
		cluster.awaitVisit(run, 1);
		cluster.embed("peer", database.properties());
		Object membership = observer.memberships().get("victim");

		// Repeated, since a connection that was still being opened would be enough.
		eventually().atMost(Duration.ofSeconds(25)).until(() -> {
			loseSpareConnections(victim, proxy);
			return !observer.memberships().containsKey("victim");
		});

		Visit takeover = cluster.awaitVisit(run, 2);
		assertThat(cluster.awaitReturn(run, 1).end()).isLessThan(takeover.start());
		assertThat(health(victim)).isEqualTo(Status.DOWN);

		proxy.restore();
		observer.awaitRejoin("victim", membership);
		eventually().until(() -> health(victim).equals(Status.UP));
	}

	@Scenario
	void quartzDataSourceCostsTheMembershipWhenItCannotConnectButNotWhenItIsBusy() throws Exception {
		LocalNode node = cluster.embed("node", proxy.database().properties(), SharedPool.SETTING, TestCluster.CRONS);
		HikariDataSource pool = node.context().getBean(HikariDataSource.class);
		observer.awaitTimeoutOf("node");
		List<Connection> taken = new ArrayList<>();
		// The node keeps two connections to itself: for check-ins and for listening.
		while (taken.size() < pool.getMaximumPoolSize() - 2) {
			taken.add(cluster.own(pool.getConnection()));
		}

		observer.awaitTimeoutOf("node");
		observer.awaitTimeoutOf("node");

		proxy.refuseNewConnections();
		taken.forEach(pool::evictConnection);
		observer.awaitSilence();
		assertThat(health(node)).isEqualTo(Status.DOWN);

		proxy.restore();
		eventually().until(() -> health(node).equals(Status.UP));
	}

	@Scenario
	void nobodyIsEvictedWhenNoNodeCanOpenAConnection() {
		FaultProxy other = cluster.own(FaultProxy.start(database));
		LocalNode first = cluster.embed("first", proxy.database().properties());
		LocalNode second = cluster.embed("second", other.database().properties());
		Map<String, Object> memberships = observer.memberships();

		// Repeated, since a new node may still be opening a connection, which would be
		// enough for it.
		eventually().until(() -> {
			loseSpareConnections(first, proxy);
			loseSpareConnections(second, other);
			return observer.isSilent();
		});
		proxy.restore();
		observer.awaitCheckIn("first", System.currentTimeMillis());
		other.restore();

		observer.awaitTimeoutOf("second");
		assertThat(observer.memberships()).isEqualTo(memberships);
	}

	@Scenario
	void silentFirstHostIsPassedOver() {
		proxy.silence();
		String hosts = database.url()
			.replace("//", "//" + proxy.database().host() + ":" + proxy.database().port() + ",");
		// The driver waits twice for each host: with TLS and without.
		assertRunsAJob(
				new Database(hosts, database.username(), database.password()).withParameter("socketTimeout", "2"));
	}

	@Scenario
	void slowLoginIsWaitedFor() {
		proxy.delayLogins(Duration.ofSeconds(4));
		assertRunsAJob(proxy.database());
	}

	@Scenario
	void loginThatHangsDoesNotHoldUpTheNext() {
		FaultProxy frozen = cluster.own(FaultProxy.start(database));
		frozen.silence();
		cluster.embed("node", proxy.database().properties());

		proxy.redirect(frozen.database());
		proxy.cut();
		proxy.restore();
		observer.awaitSilence();
		proxy.redirect(database);

		long restored = System.currentTimeMillis();
		observer.awaitCheckIn("node", restored);
		assertThat(System.currentTimeMillis() - restored).isLessThan(20_000);
	}

	@Scenario
	void nodeThatSwitchesItsRoleEndsTheTransactionsOfTheNodeItEvicts() throws Exception {
		String login = "login_" + UUID.randomUUID().toString().replace("-", "");
		observer.sql()
			.execute(("CREATE ROLE %1$s_owner; GRANT ALL ON SCHEMA public TO %1$s_owner; "
					+ "CREATE ROLE %1$s LOGIN NOINHERIT PASSWORD 'secret' IN ROLE %1$s_owner")
				.formatted(login));
		String setRole = "spring.datasource.hikari.connection-init-sql=SET ROLE " + login + "_owner";
		Database direct = new Database(database.url(), login, "secret");
		LocalNode victim = cluster.embed("victim", new Database(proxy.database().url(), login, "secret").properties(),
				setRole);
		String run = victim.enqueue(new Task(HELD));
		cluster.awaitVisit(run, 1);
		cluster.embed("peer", direct.properties(), setRole);
		// Stands for a transaction of the victim that no timeout reaches.
		Connection stuck = cluster.own(direct.dataSource().getConnection());
		try (Statement statement = stuck.createStatement()) {
			statement.execute("SET application_name = 'quartet " + observer.memberships().get("victim") + "'");
		}

		proxy.cut();

		eventually().atMost(Duration.ofSeconds(25)).until(() -> !observer.memberships().containsKey("victim"));
		cluster.awaitVisit(run, 2);
		assertThat(stuck.isValid(5)).isFalse();
		proxy.restore();
	}

	private void assertRunsAJob(Database reached) {
		LocalNode node = cluster.embed("node", reached.properties(), "quartet.cluster.grace=8s");
		assertThat(node.awaitOutcomes(node.enqueue(new Task(0)))).containsExactly(Outcome.SUCCEEDED);
	}

	/** Leaves the node with the connections that it holds. */
	private static void loseSpareConnections(LocalNode node, FaultProxy network) {
		HikariDataSource pool = node.context().getBean("quartetDataSource", HikariDataSource.class);
		network.refuseNewConnections();
		pool.getHikariPoolMXBean().softEvictConnections();
	}

	private static Status health(LocalNode node) {
		return node.context().getBean("quartetHealthIndicator", HealthIndicator.class).health().getStatus();
	}

}
