package dev.quartet.jobs;

import javax.sql.DataSource;

import dev.quartet.Outcome;
import dev.quartet.autoconfigure.MemoryTables;
import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("extended")
class ManyRunsInMemoryTests extends ManyRunsContract {

	@Override
	TestApps.App app(TestApps apps) {
		return apps.withoutDatabase(Customers.class, JobsInMemoryTests.Transactions.class).with(Support.MEMORY);
	}

	/** The application has no way to the private database. */
	@Override
	DataSource dataSourceOf(ApplicationContext application) {
		return MemoryTables.orDataSourceOf(application);
	}

	@Test
	void fullHistoryDropsLabelsButNoFailureThatHoldsUpItsSequence() {
		String holding = finished(new Customers.Post("bounded", "still there", 1));
		enqueue(20, new Customers.Sync("bounded", "x".repeat(1_000_000), 0), TOMORROW);
		assertThat(jobs.cancelAll(of("bounded"))).isEqualTo(20);
		assertThat(Support.count(new JdbcTemplate(dataSourceOf(app)),
				"QRTZ_HISTORY_LABELS WHERE partition_key = 'bounded'"))
			.isEqualTo(ids(of("bounded")).size())
			.isLessThan(20);
		assertThat(Support.resultOf(jobs.retry(holding)).outcome()).isEqualTo(Outcome.SUCCEEDED);
	}

}
