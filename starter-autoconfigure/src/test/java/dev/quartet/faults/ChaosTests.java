package dev.quartet.faults;

import java.util.function.Supplier;
import java.util.stream.Stream;

import dev.quartet.testbed.DatabaseServer;
import dev.quartet.testbed.MySqlServer;
import dev.quartet.testbed.PostgresServer;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("slow")
class ChaosTests {

	/** The run stops and starts its server, so it shares none. */
	@ParameterizedTest
	@MethodSource("servers")
	void clusterKeepsItsPromisesUnderMixedFaults(Supplier<DatabaseServer> start) throws Exception {
		try (DatabaseServer server = start.get()) {
			ChaosRun.configured().keepsThePromisesOn(server);
		}
	}

	/** The system property {@code chaos.database} picks one of them. */
	static Stream<Named<Supplier<DatabaseServer>>> servers() {
		String only = System.getProperty("chaos.database");
		return Stream
			.<Named<Supplier<DatabaseServer>>>of(Named.of("PostgreSQL", PostgresServer::start),
					Named.of("MariaDB", MySqlServer::startMariaDb), Named.of("MySQL", MySqlServer::startMySql))
			.filter((server) -> only == null || server.getName().equalsIgnoreCase(only.strip()));
	}

}
