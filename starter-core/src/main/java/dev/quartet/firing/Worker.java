package dev.quartet.firing;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

import dev.quartet.cluster.CheckIn;
import dev.quartet.cluster.Member;
import dev.quartet.execution.ActiveRun;
import dev.quartet.execution.Ending;
import dev.quartet.execution.QueuedRun;
import dev.quartet.execution.RunHost;
import dev.quartet.jdbc.Patience;
import dev.quartet.support.BackgroundLoop;
import dev.quartet.support.BackgroundLoops;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobPersistenceException;

/**
 * A node's firing side: it hands claimed runs to Quartz's loop, takes their endings, and
 * runs the duties that keep both going.
 */
public final class Worker implements RunHost {

	private static final Duration LEFTOVER_INTERVAL = Duration.ofMinutes(10);

	private static final long BACKLOG_WAIT_MILLIS = 5;

	/**
	 * A jump of the clock counts once it has lasted this many times the node's timeout.
	 */
	private static final int TIMEOUTS_PER_CLOCK_JUMP = 3;

	private final Node node;

	private final Alarm alarm;

	private final Settler settler;

	private final Claims claims;

	private final Recovery recovery;

	private final Sweeper sweeper;

	private final RunNotes notes;

	private final BackgroundLoop leftovers;

	private final BackgroundLoop refills;

	/** The threads that were free when Quartz last asked for runs. */
	private volatile int free;

	private volatile boolean started;

	private volatile boolean standby;

	private volatile @Nullable QueuedRun only;

	private List<Member> roster = List.of();

	public Worker(Node node, BooleanSupplier listening, BackgroundLoops loops) {
		this.node = node;
		this.alarm = new Alarm(node.membership().clock(), node.signals(), loops);
		this.settler = new Settler(node, loops);
		this.claims = new Claims(node, this, alarm, listening, () -> standby, loops.failures(), this::sweep);
		this.recovery = new Recovery(node, settler, claims::isUnderWay, this::sweep);
		this.sweeper = new Sweeper(node, recovery, loops);
		this.notes = new RunNotes(node, loops);
		this.leftovers = loops.add("leftovers", this::deleteLeftovers);
		this.refills = loops.add("refills", this::refill);
		BackgroundLoop rewinder = loops.add("schedule-rewinder", new ScheduleRewinder(node));
		node.membership()
			.clock()
			.onJumps(node.membership().node().timeout().multipliedBy(TIMEOUTS_PER_CLOCK_JUMP), () -> {
				alarm.noLaterThan(0);
				rewinder.wake();
			});
		loops.watch("claims", () -> claims.isStalled(node.membership().node().timeout()));
		loops.watch("completions", () -> settler.isStalled(node.membership().node().timeout()));
		node.broadcaster().subscribe((news) -> {
			alarm.noLaterThan(news.dueAt());
			if (news.cancels()) {
				notes.lookForCancels();
			}
		});
	}

	/** Begins or goes on with the node's share of the work. */
	public void resume() {
		standby = false;
		if (!started) {
			started = true;
			sweeper.activate();
			leftovers.wake();
		}
		alarm.noLaterThan(0);
	}

	public void standBy() {
		standby = true;
		node.execution().runs().all().forEach(ActiveRun::handBack);
	}

	public void runOnly(QueuedRun run) {
		only = run;
		alarm.noLaterThan(0);
	}

	public boolean isHeldByStockNodes() {
		return claims.isHeldByStockNodes();
	}

	/** Returns runs that are due and now belong to this node. */
	public List<ActiveRun> acquire(int free) {
		this.free = free;
		List<ActiveRun> runs = claims.takeReserved(free);
		if (runs.isEmpty()) {
			runs = claim(free);
		}
		if (!runs.isEmpty() && claims.wantsRefill()) {
			refills.wake();
		}
		return runs;
	}

	private List<ActiveRun> claim(int free) {
		QueuedRun single = only;
		boolean takesWork = node.execution().single() ? single != null : node.membership().node().threads() > 0;
		if (standby || !takesWork || !alarm.take()) {
			return List.of();
		}
		if (settler.isBehind()) {
			alarm.noLaterThan(node.now() + BACKLOG_WAIT_MILLIS);
			return List.of();
		}
		List<ActiveRun> runs = claims.claim(free, single);
		if (!runs.isEmpty() && single != null) {
			only = null;
		}
		return runs;
	}

	/** Claims the next runs while Quartz's loop starts the last ones. */
	private Duration refill() {
		if (!standby && claims.wantsRefill() && !settler.isBehind() && alarm.take()) {
			claims.refill(free);
			node.signals().look();
		}
		return Duration.ofMinutes(1);
	}

	/** Acts on a check-in, and returns whether the members have changed. */
	public boolean observe(CheckIn.Roster seen) {
		if (!seen.silent().isEmpty()) {
			sweeper.evict(seen.silent());
		}
		if (seen.hasCancels()) {
			notes.lookForCancels();
		}
		boolean changed = !identities(seen.members()).equals(identities(roster));
		roster = seen.members();
		if (changed) {
			sweeper.wake();
			alarm.noLaterThan(0);
		}
		return changed;
	}

	/** Waits until everything that has ended on this node is stored. */
	public void awaitSettled(Duration limit) {
		long deadline = System.nanoTime() + limit.toNanos();
		try {
			claims.awaitIdle(limit);
			while (System.nanoTime() - deadline < 0
					&& (!recovery.isIdle() || node.execution().runs().all().stream().anyMatch(ActiveRun::hasEnded))) {
				Thread.sleep(1);
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
	}

	@Override
	public long now() {
		return node.now();
	}

	@Override
	public void checkStorable(JobDataMap data) throws JobPersistenceException {
		node.tables().blobs().encodeData(data);
	}

	@Override
	public void ended(ActiveRun run, Ending ending) {
		// A process for one run would wait for good for an attempt that it has handed
		// back.
		Ending last = node.execution().single() ? ending.cancelled(node.now()) : ending;
		settler.submit(run.lease(), last.limitedTo(node.settings().maxRecoveries()), (written) -> {
			node.execution().runs().remove(run);
			if (!written) {
				// Its row is now for recovery, or its commit went through without a word.
				sweep();
				alarm.noLaterThan(0);
			}
		});
	}

	private void sweep() {
		sweeper.wake();
	}

	private Duration deleteLeftovers() throws SQLException, JobPersistenceException {
		if (!started || node.execution().single()) {
			return LEFTOVER_INTERVAL;
		}
		boolean more = node.database()
			.transaction(Patience.PATIENT,
					(session) -> !node.membership().fence(session, node.membership().lease()).hasStockNodes()
							&& new Repairs(node).deleteLeftovers(session));
		return more ? Duration.ZERO : LEFTOVER_INTERVAL;
	}

	private static Set<String> identities(List<Member> members) {
		return members.stream().map((member) -> member.id() + "/" + member.token()).collect(Collectors.toSet());
	}

}
