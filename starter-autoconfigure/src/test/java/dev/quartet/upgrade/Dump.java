package dev.quartet.upgrade;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Driver;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.zip.GZIPInputStream;

import javax.sql.DataSource;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestMariaDb;
import dev.quartet.testbed.TestPostgres;

import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;

/** What {@link ReleasedData} wrote on each database. {@link DumpGenerator} makes them. */
enum Dump {

	POSTGRESQL, MARIADB, H2;

	String resource() {
		return "dev/quartet/upgrade/" + name().toLowerCase(Locale.ROOT) + ".sql.gz";
	}

	/** Loads the dump into a new database. */
	Restored restore() throws IOException, ReflectiveOperationException {
		if (this == H2) {
			HikariDataSource pool = new HikariDataSource();
			pool.setDataSource(h2("jdbc:h2:mem:" + UUID.randomUUID()));
			load(pool);
			return new Restored(pool, List.of());
		}
		Database database = (this == POSTGRESQL) ? TestPostgres.newDatabase() : TestMariaDb.newDatabase();
		load(database.withParameter("allowMultiQueries", "true").dataSource());
		return new Restored(database.dataSource(), List.of(database.properties()));
	}

	/**
	 * With H2 on the class path, Boot would give a database to the tests that must have
	 * none.
	 */
	static DataSource h2(String url) throws IOException, ReflectiveOperationException {
		return new SimpleDriverDataSource(
				new URLClassLoader(new URL[] { h2Jar().toUri().toURL() }).loadClass("org.h2.Driver")
					.asSubclass(Driver.class)
					.getConstructor()
					.newInstance(),
				url, "sa", "");
	}

	static Path h2Jar() throws IOException {
		Path jar = Files.createTempFile("h2", ".jar");
		jar.toFile().deleteOnExit();
		try (InputStream bundled = new ClassPathResource("META-INF/quartet/h2.jar").getInputStream()) {
			Files.copy(bundled, jar, StandardCopyOption.REPLACE_EXISTING);
		}
		return jar;
	}

	private void load(DataSource database) throws IOException {
		try (InputStream script = new GZIPInputStream(new ClassPathResource(resource()).getInputStream())) {
			new JdbcTemplate(database).execute(new String(script.readAllBytes(), StandardCharsets.UTF_8));
		}
	}

	/**
	 * A database with a dump in it.
	 *
	 * @param properties how a node reaches it; without any, it shares the data source
	 */
	record Restored(DataSource dataSource, List<String> properties) implements AutoCloseable {

		JdbcTemplate sql() {
			return new JdbcTemplate(dataSource);
		}

		ShopNode start(Journal journal, String scheduler, String... more) {
			List<String> all = new ArrayList<>(properties);
			all.addAll(ReleasedData.settings(scheduler, "upgraded"));
			all.addAll(List.of(more));
			return properties.isEmpty() ? ShopNode.start(journal, all, dataSource) : ShopNode.start(journal, all);
		}

		@Override
		public void close() {
			if (dataSource instanceof HikariDataSource pool) {
				pool.close();
			}
		}

	}

}
