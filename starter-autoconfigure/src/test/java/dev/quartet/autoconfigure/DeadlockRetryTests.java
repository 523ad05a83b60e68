package dev.quartet.autoconfigure;

import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

import dev.quartet.Jobs;
import dev.quartet.RunHandle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static org.assertj.core.api.Assertions.assertThat;

class DeadlockRetryTests {

	/** A sequence keeps its count through the rollback. */
	private static final String FIRST_INSERT_LOSES_A_DEADLOCK = """
			CREATE SEQUENCE inserts START 2;
			CREATE FUNCTION lose() RETURNS trigger LANGUAGE plpgsql AS $$
			BEGIN
			  IF nextval('inserts') = 1 THEN RAISE deadlock_detected; END IF;
			  RETURN NEW;
			END $$;
			CREATE TRIGGER lose BEFORE INSERT ON qrtz_runs FOR EACH ROW EXECUTE FUNCTION lose()""";

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void callThatSucceedsAfterADeadlockGivesItsWaitersTheResult() {
		Jobs jobs = apps.app(Notes.class).start().getBean(Jobs.class);
		Notes.Note note = new Notes.Note("again");
		String cancelled = jobs.schedule(note, Instant.now().plusSeconds(3_600)).id();
		jobs.cancel(cancelled);
		apps.sql().execute(FIRST_INSERT_LOSES_A_DEADLOCK);
		List<Supplier<RunHandle>> calls = List.of(() -> jobs.enqueueAll(List.of(note, note)).get(0),
				() -> jobs.enqueue(note, "key"), () -> jobs.retry(cancelled));
		assertThat(calls).allSatisfy((call) -> {
			apps.sql().execute("SELECT setval('inserts', 1, false)");
			Notes.assertSucceeds(call.get());
			assertThat(apps.sql().queryForObject("SELECT last_value FROM inserts", Long.class)).isGreaterThan(1);
		});
	}

}
