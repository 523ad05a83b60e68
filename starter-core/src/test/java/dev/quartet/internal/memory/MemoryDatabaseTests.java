package dev.quartet.internal.memory;

import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;

import dev.quartet.internal.jdbc.BorrowedConnection;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.Timeouts;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.quartz.JobDataMap;

import org.springframework.jdbc.core.JdbcTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@Tag("fast")
class MemoryDatabaseTests {

	private final MemoryBlobs blobs = new MemoryBlobs(getClass().getClassLoader());

	private final Object service = new Object();

	@AutoClose
	private MemoryDatabase memory;

	private Database database;

	private MemoryCleaner cleaner;

	private JdbcTemplate sql;

	@BeforeEach
	void open() throws Exception {
		memory = new MemoryDatabase();
		database = new Database(memory.connections(), "test", "QRTZ_");
		cleaner = new MemoryCleaner(database, blobs);
		sql = new JdbcTemplate(memory.connections().pool());
	}

	@Test
	void keepsWhatAnOpenTransactionHasWrittenAndThenWhatItsRowHolds() throws Exception {
		try (BorrowedConnection writer = begin()) {
			insert(writer.session());
			cleanOften();
			writer.session().connection().commit();
		}
		cleanOften();

		assertThat(blobs.decodeData(storedBytes()).get("service")).isSameAs(service);
	}

	@Test
	void keepsWhatAnOpenTransactionHasReadFromADeletedRow() throws Exception {
		database.transaction(Timeouts.LONG, this::insert);
		cleanOften();

		try (BorrowedConnection reader = begin()) {
			byte[] read = reader.session()
				.sql("SELECT calendar FROM QRTZ_CALENDARS")
				.list((row) -> row.getBytes(1))
				.get(0);
			sql.update("DELETE FROM QRTZ_CALENDARS");
			cleanOften();
			assertThat(blobs.decodeData(read).get("service")).isSameAs(service);
		}

		cleanOften();
		assertThat(blobs.references().isEmpty()).isTrue();
	}

	@Test
	void releasesWhatWasRolledBack() throws Exception {
		try (BorrowedConnection writer = begin()) {
			insert(writer.session());
		}
		cleanOften();

		assertThat(blobs.references().isEmpty()).isTrue();
	}

	@Test
	void keepsTheLatestTenThousandActions() throws Exception {
		sql.update("""
				INSERT INTO QRTZ_ACTIONS (sched_name, action_id, acted_at, actor, kind, job_group, job_name)
				SELECT 'test', x, x, '', '', '', '' FROM system_range(1, 10005)""");
		cleaner.step();

		assertThat(sql.queryForObject("SELECT min(acted_at) FROM QRTZ_ACTIONS", Long.class)).isEqualTo(6);
	}

	@Test
	void closingDropsTheDatabaseOnceItsLastConnectionIsBack() throws Exception {
		String url;
		try (Connection inUse = memory.connections().pool().getConnection()) {
			url = inUse.getMetaData().getURL() + ";IFEXISTS=TRUE";
			// The application's H2 does not see it.
			assertThatThrownBy(() -> DriverManager.getConnection(url)).hasMessageContaining("not found");
			memory.close();
			assertThat(inUse.isValid(1)).isTrue();
		}

		Driver driver = (Driver) H2ClassLoader.instance().loadClass("org.h2.Driver").getConstructor().newInstance();
		assertThatThrownBy(() -> driver.connect(url, null)).hasMessageContaining("not found");
	}

	/** DriverManager shows a driver only to callers that can load it, so H2 is asked. */
	@Test
	void driverIsNotLeftRegistered() throws Exception {
		Field registered = H2ClassLoader.instance().loadClass("org.h2.Driver").getDeclaredField("registered");
		registered.setAccessible(true);

		assertThat(registered.getBoolean(null)).isFalse();
	}

	private BorrowedConnection begin() throws SQLException {
		return database.borrow(Timeouts.LONG, false, 0);
	}

	private int insert(Session session) throws SQLException {
		return session.sql("INSERT INTO QRTZ_CALENDARS VALUES (:sched, 'any', :blob)")
			.with("blob", blobs.encodeData(new JobDataMap(Map.of("service", service))))
			.update();
	}

	private byte[] storedBytes() {
		return sql.queryForObject("SELECT calendar FROM QRTZ_CALENDARS", byte[].class);
	}

	private void cleanOften() throws Exception {
		for (int round = 0; round < 10; round++) {
			cleaner.step();
		}
	}

}
