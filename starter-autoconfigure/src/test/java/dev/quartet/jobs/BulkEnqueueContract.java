package dev.quartet.jobs;

import java.time.Duration;
import java.time.Instant;
import java.util.AbstractCollection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.quartet.Jobs;
import dev.quartet.Run;
import dev.quartet.RunHandle;
import dev.quartet.RunOptions;
import org.junit.jupiter.api.Test;
import org.quartz.JobKey;
import org.quartz.SchedulerException;

import static dev.quartet.jobs.Support.lookUp;
import static dev.quartet.jobs.Support.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

/** What {@link Jobs#enqueueAll} does on every store. */
interface BulkEnqueueContract extends StartedApp {

	/** How many small payloads are stored at a time. */
	int CHUNK = 5_000;

	@Test
	default void bulkEnqueueKeepsTheOrderOfItsPayloads() {
		List<RunHandle> runs = jobs().enqueueAll(IntStream.range(0, 100).mapToObj((i) -> new Work.Sum(i, 0)).toList());
		assertThat(runs.stream().map(RunHandle::completion).toList().stream().map((run) -> run.join().value(int.class)))
			.containsExactlyElementsOf(IntStream.range(0, 100).boxed().toList());
	}

	@Test
	default void oneBadPayloadRefusesTheWholeBulk() {
		int before = work().counted.get();
		assertThatIllegalArgumentException().isThrownBy(() -> jobs().enqueueAll(List.of(new Work.Count(1), "text")))
			.withMessage("No @QuartzJob method takes a java.lang.String");
		resultOf(jobs().enqueue(new Work.Count(2)));
		assertThat(work().counted).hasValue(before + 1);
	}

	@Test
	default void bulkOfSeveralJobsGivesEachPayloadItsOwnHandle() {
		List<RunHandle> runs = jobs().enqueueAll(
				List.of(new Work.Sum(1, 2), new Work.Words("a", 2), new Work.Sum(3, 4), new Work.Flaky(0, "b")));
		assertThat(runs).map((run) -> resultOf(run).value(Object.class)).containsExactly(3, "aa", 7, "b");
		assertThat(runs).map((run) -> lookUp(jobs(), run).job()).containsExactly("sum", "echo", "sum", "flaky");
	}

	@Test
	default void bulkTakesThePriorityOfItsOptions() throws SchedulerException {
		work().turns.clear();
		scheduler().pauseJob(new JobKey("turn"));
		List<RunHandle> older = jobs().enqueueAll(turns(0, 2));
		jobs().enqueueAll(turns(2, 4), RunOptions.now().priority(6));
		scheduler().resumeJob(new JobKey("turn"));
		older.forEach(Support::resultOf);
		assertThat(work().turns).containsExactly(2, 3, 0, 1);
	}

	@Test
	default void allChunksOfABulkHaveOneTime() {
		List<Object> payloads = new ArrayList<>(Collections.nCopies(CHUNK + 1, new Work.Count(0)));
		payloads.add(new Work.Sum(1, 2));
		List<RunHandle> runs = jobs().enqueueAll(payloads, RunOptions.after(Duration.ofDays(1)));
		assertThat(runs).hasSameSizeAs(payloads).map(RunHandle::id).doesNotHaveDuplicates();
		List<Run> found = Stream.of(0, CHUNK - 1, CHUNK, CHUNK + 1).map((i) -> lookUp(jobs(), runs.get(i))).toList();
		assertThat(found).map(Run::job).containsExactly("count", "count", "count", "sum");
		assertThat(found).map(Run::dueAt).containsOnly(found.get(0).dueAt());
		assertThat(found.get(0).dueAt()).isAfter(Instant.now().plus(Duration.ofHours(23)));
	}

	@Test
	default void badPayloadInALateChunkLeavesNothingStored() {
		work().turns.clear();
		enqueueBulkThatEndsBadly();
		// The job takes its oldest run first.
		resultOf(jobs().enqueue(new Work.Turn(-1)));
		assertThat(work().turns).containsExactly(-1);
	}

	@Test
	default void callerThatCatchesTheRefusalOfABulkCommitsOnlyItsOtherRuns() {
		work().turns.clear();
		resultOf(transaction().execute((status) -> {
			jobs().enqueue(new Work.Turn(-2));
			enqueueBulkThatEndsBadly();
			return jobs().enqueue(new Work.Turn(-1));
		}));
		assertThat(work().turns).containsExactly(-2, -1);
	}

	@Test
	default void bulkBeyondTheLimitIsRefusedBeforeAPayloadIsRead() {
		Collection<Object> tooMany = new AbstractCollection<>() {
			@Override
			public int size() {
				return 1_000_001;
			}

			@Override
			public Iterator<Object> iterator() {
				throw new AssertionError("The payloads were read");
			}
		};
		assertThatIllegalArgumentException().isThrownBy(() -> jobs().enqueueAll(tooMany))
			.withMessageContaining("at most 1,000,000");
		assertThatIllegalArgumentException().isThrownBy(() -> jobs().enqueueAll(Collections.nCopies(1_000_000, "text")))
			.withMessage("No @QuartzJob method takes a java.lang.String");
	}

	@Test
	default void bulkMayBeEmptyButTakesNoKey() {
		assertThat(jobs().enqueueAll(List.of(), RunOptions.now().priority(1))).isEmpty();
		assertThatIllegalArgumentException()
			.isThrownBy(() -> jobs().enqueueAll(turns(0, 1), RunOptions.now().key("key")))
			.withMessageContaining("A key belongs to one run");
	}

	private void enqueueBulkThatEndsBadly() {
		List<Object> payloads = new ArrayList<>(turns(0, CHUNK + 1));
		payloads.add("text");
		assertThatIllegalArgumentException().isThrownBy(() -> jobs().enqueueAll(payloads))
			.withMessage("No @QuartzJob method takes a java.lang.String");
	}

	private static List<Work.Turn> turns(int from, int to) {
		return IntStream.range(from, to).mapToObj(Work.Turn::new).toList();
	}

}
