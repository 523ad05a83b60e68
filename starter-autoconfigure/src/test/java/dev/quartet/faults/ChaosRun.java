package dev.quartet.faults;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;

import dev.quartet.internal.support.Text;
import dev.quartet.testbed.DatabaseServer;
import org.quartz.SchedulerException;

import org.springframework.jdbc.core.JdbcTemplate;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Strikes busy nodes and their database with faults, lets them finish, and leaves all
 * evidence in the ledger. The seed fixes the faults and calls, though not how they
 * interleave.
 */
final class ChaosRun {

	/** A file of this name in the ledger's folder ends the faults early. */
	private static final String ENOUGH = "enough";

	private static final Duration REPORT_EVERY = Duration.ofSeconds(30);

	private final long start = System.nanoTime();

	private final List<Victim> victims = new ArrayList<>();

	private final List<Target> targets = new ArrayList<>();

	private final ChaosSettings settings;

	private final ChaosFolder folder;

	private final TestCluster cluster;

	private final Ledger ledger;

	private final FaultLog faults;

	private final ChaosDatabase database;

	private Duration reported = Duration.ZERO;

	ChaosRun(ChaosSettings settings, ChaosFolder folder, TestCluster cluster, DatabaseServer server) {
		this.settings = settings;
		this.folder = folder;
		this.cluster = cluster;
		this.ledger = cluster.ledger();
		this.faults = new FaultLog(ledger);
		Random seeds = new Random(settings.seed());
		this.database = new ChaosDatabase(cluster, server, faults, seeds.nextLong());
		for (int number = 0; number < settings.nodes(); number++) {
			victims.add(new Victim(new ChaosNode(cluster, database, settings, folder.logs(), number, seeds.nextLong()),
					faults, ledger, seeds.nextLong(), settings.upgrade() ? Victim.Roll.NOT_BEGUN : Victim.Roll.DUE));
		}
		targets.addAll(victims);
		targets.add(database);
	}

	void perform() throws SchedulerException, IOException {
		prepare();
		if (settings.upgrade()) {
			strikeThroughAnUpgrade();
		}
		boolean hasBacklogClaims = database.observer().isPostgres();
		long deadlocksBefore = folder.deadlocks();
		beginAllFeatures(hasBacklogClaims);
		strikeToTheEnd();
		awaitCoverage(hasBacklogClaims);
		finish();
		if (folder.deadlocks() > deadlocksBefore) {
			Audit.note(ledger, new Checker.Violation(Checker.Kind.DEADLOCK, "See the logs in " + folder.servers()));
		}
		if (hasBacklogClaims) {
			TableCopy.saveNotes(ledger, TableCopy.BACKLOG_CLAIM, BacklogClaims.recovered(database.observer().sql()));
		}
		TableCopy.save(database.observer(), ledger);
		report("The tables are copied");
	}

	private void prepare() {
		folder.report(settings + " in " + folder.directory());
		database.observer().requireDurability();
		MoneyEvidence.createTables(new JdbcTemplate(database.direct().dataSource()));
		if (settings.adopted()) {
			LocalNode founder = cluster.embed("founder", Features.propertiesOf(database.direct()), TestCluster.IDLE);
			database.observer()
				.sql()
				.update("INSERT INTO QRTZ_LOCKS SELECT DISTINCT sched_name, 'STATE_ACCESS' FROM QRTZ_NODES");
			founder.context().close();
		}
		Strikes.inParallel(targets, Target::recover).join();
		report("The nodes have started");
	}

	/** A sixth of the faults strike the release alone, and a twelfth both builds. */
	private void strikeThroughAnUpgrade() {
		List<Victim> first = victims.subList(0, victims.size() / 2);
		try (Strikes strikes = new Strikes(targets, this::runsKeepUp)) {
			strikeUpTo(strikes, settings.faults() / 6);
			report("The upgrade begins");
			victims.forEach((victim) -> victim.advanceTo(Victim.Roll.WAITING));
			upgrade(strikes, first);
			report(first.size() + " of the nodes run this build");
			strikeUpTo(strikes, faults.begun() + settings.faults() / 12);
			upgrade(strikes, victims);
		}
	}

	/**
	 * Nodes that are struck all the time do little, so the faults wait for their share of
	 * the runs.
	 */
	private boolean runsKeepUp() {
		return BulkTraffic.doneIn(ledger) >= settings.runs() * Math.min(faults.begun(), settings.faults())
				/ settings.faults() || ledger.isSignalled(ENOUGH);
	}

	private void strikeUpTo(Strikes strikes, int number) {
		strikeUntil(strikes, () -> faults.begun() >= number);
	}

	private void strikeUntil(Strikes strikes, BooleanSupplier done) {
		strikes.until(() -> {
			if (elapsed().minus(reported).compareTo(REPORT_EVERY) >= 0) {
				report("Going on");
			}
			return done.getAsBoolean() || ledger.isSignalled(ENOUGH);
		});
	}

	private static void upgrade(Strikes strikes, List<Victim> some) {
		some.forEach((victim) -> victim.advanceTo(Victim.Roll.DUE));
		strikes.until(() -> some.stream().noneMatch((victim) -> victim.node().runsTheRelease()));
	}

	private void beginAllFeatures(boolean hasBacklogClaims) {
		report("All nodes run this build");
		awaitOnlyLiveMembers();
		if (hasBacklogClaims) {
			BacklogClaims.watch(new JdbcTemplate(database.direct().dataSource()));
		}
		try (Operator operator = new Operator(cluster, database)) {
			operator.lowerTheQueuesLimit();
			operator.fill(LimitedTraffic.FILLED_BEFORE);
		}
		ledger.signal(Traffic.ALL_FEATURES);
		victims.forEach((victim) -> victim.beginAllKinds(hasBacklogClaims));
		database.beginAllKinds();
		report("All features are in use");
	}

	/** If a fault can't be made, the checkers may still find the reason. */
	private void strikeToTheEnd() {
		try (Strikes strikes = new Strikes(targets, this::runsKeepUp)) {
			strikes.until(() -> targets.stream().allMatch(Target::hasHadEachKind));
			strikeUpTo(strikes, settings.faults());
			strikeUntil(strikes, () -> BulkTraffic.doneIn(ledger) >= settings.runs());
		}
		catch (IllegalStateException ex) {
			folder.report(Text.stackTrace(ex));
			Audit.note(ledger, new Checker.Violation(Checker.Kind.CUT_SHORT, String.valueOf(ex.getCause())));
		}
		report("The faults are over");
	}

	private void awaitCoverage(boolean hasBacklogClaims) {
		JdbcTemplate sql = database.observer().sql();
		TestCluster.awaitNone(() -> {
			List<String> gaps = Coverage.gapsIn(Evidence.read(ledger, Evidence.Entry.readAll(sql), List.of()),
					MoneyEvidence.read(ledger));
			if (hasBacklogClaims && BacklogClaims.recovered(sql).isEmpty()) {
				gaps.add("the recovery of a claim from a backlog");
			}
			return gaps;
		}).forEach((gap) -> Audit.note(ledger, new Checker.Violation(Checker.Kind.NOT_COVERED, gap)));
		report("The traffic ends");
	}

	private void finish() throws SchedulerException {
		ledger.signal(Traffic.STOP);
		victims.forEach((victim) -> victim.node().process().awaitOutput(Traffic.STOP, TestCluster.PATIENCE));
		awaitOnlyLiveMembers();
		try (Operator operator = new Operator(cluster, database)) {
			operator.stopSchedules();
			operator.fill(LimitedTraffic.FILLED_AFTER);
			TableCopy.saveNotes(ledger, TableCopy.LEFTOVER, operator.windDown());
		}
		report("The work has ended");
	}

	private void awaitOnlyLiveMembers() {
		List<String> names = victims.stream().map((victim) -> victim.node().name()).toList();
		TestCluster.eventually()
			.untilAsserted(() -> assertThat(database.observer().memberships().keySet()).hasSameElementsAs(names));
	}

	private void report(String event) {
		reported = elapsed();
		folder.report("%s, after %d s, %d faults and %d quick runs".formatted(event, reported.toSeconds(),
				faults.begun(), BulkTraffic.doneIn(ledger)));
	}

	private Duration elapsed() {
		return Duration.ofNanos(System.nanoTime() - start);
	}

}
