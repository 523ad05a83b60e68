package dev.quartet.test;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;

import dev.quartet.internal.cluster.NodeSettings;
import dev.quartet.internal.enqueue.RunStore;
import dev.quartet.internal.execution.JobRunner;
import dev.quartet.internal.support.BackgroundLoops;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.quartz.CronTrigger;
import org.quartz.Trigger;
import org.quartz.simpl.SimpleClassLoadHelper;
import org.quartz.spi.OperableTrigger;
import org.quartz.spi.SchedulerSignaler;
import org.quartz.spi.TriggerFiredBundle;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;

/**
 * Stands between the scheduler and an in-memory store that is replaced for every test. It
 * gives Quartz's loop nothing to fire, and undoes the writes of transactions that roll
 * back.
 */
final class TestStore implements StoreFactory {

	private static final Pattern WRITE = Pattern.compile("(store|replace|remove|clear|pause|resume|reset).*");

	/** The store judges misfires by the system's clock, which means nothing here. */
	private static final long NEVER = Long.MAX_VALUE / 4;

	private final TestClock clock;

	private final DueTriggers due;

	private final Set<String> pausedJobGroups = ConcurrentHashMap.newKeySet();

	private final TestRuns runs;

	private volatile @Nullable Supplier<MemoryJobStore> stores;

	private volatile @Nullable MemoryJobStore current;

	private volatile @Nullable SchedulerSignaler signaler;

	private @Nullable Contents startUp;

	TestStore(TestClock clock) {
		this.clock = clock;
		this.due = new DueTriggers(clock);
		this.runs = new TestRuns(this, due);
	}

	@Override
	public QuartetStore create(NodeSettings node, JobRunner execution, BackgroundLoops loops) {
		stores = () -> new MemoryJobStore(node, execution, new BackgroundLoops(), clock);
		replaceStore();
		RunStore runStore = ProxyFactory.getProxy(RunStore.class, runs);
		return ProxyFactory.getProxy(QuartetStore.class, (MethodInterceptor) (call) -> {
			switch (call.getMethod().getName()) {
				case "acquireNextTriggers" -> {
					return List.of();
				}
				case "runs" -> {
					return runStore;
				}
				case "initialize" -> {
					signaler = (SchedulerSignaler) call.getArguments()[1];
					loops.start();
				}
				case "shutdown" -> loops.stop();
				default -> {
					if (WRITE.matcher(call.getMethod().getName()).matches()) {
						return undoably(() -> write(call));
					}
				}
			}
			return forward(current(), call);
		});
	}

	@Override
	public void beforeScheduling(OperableTrigger trigger) {
		Schedules.startOn(clock, trigger);
	}

	static @Nullable Object forward(Object target, MethodInvocation call) throws Throwable {
		return AopUtils.invokeJoinpointUsingReflection(target, call.getMethod(), call.getArguments());
	}

	MemoryJobStore current() {
		return Objects.requireNonNull(current, "The scheduler has not been created");
	}

	Contents contents() {
		return Contents.of(current(), pausedJobGroups);
	}

	@Nullable TriggerFiredBundle fireNext(long noLaterThan) {
		return due.fireNext(current(), noLaterThan);
	}

	/** Makes a write, and takes back just its changes if the transaction rolls back. */
	synchronized @Nullable Object undoably(UndoLog.Write write) throws Throwable {
		if (!UndoLog.isNeeded()) {
			return write.run();
		}
		MemoryJobStore written = current();
		Contents before = contents();
		Object result = UndoLog.atOnce(write);
		Contents after = contents();
		UndoLog.add(() -> before.restore(written, after, pausedJobGroups));
		return result;
	}

	synchronized void rememberStartUp() {
		if (startUp == null && current != null) {
			startUp = contents();
		}
	}

	synchronized void reset() {
		rememberStartUp();
		if (startUp != null) {
			current().shutdown();
			replaceStore();
			startUp.withSchedulesFrom(clock.millis(), clock.millis()).restore(current(), contents(), pausedJobGroups);
		}
	}

	synchronized void jumpTo(long time) {
		Contents before = contents();
		before.withSchedulesFrom(clock.millis(), time).restore(current(), before, pausedJobGroups);
		clock.jumpTo(time);
		due.forget();
	}

	private void replaceStore() {
		MemoryJobStore store = Objects.requireNonNull(stores).get();
		store.setMisfireThreshold(NEVER);
		if (signaler != null) {
			store.initialize(new SimpleClassLoadHelper(), signaler);
		}
		current = store;
		pausedJobGroups.clear();
		due.forget();
		runs.attachTo(store.runs());
	}

	private @Nullable Object write(MethodInvocation call) throws Throwable {
		Object result = forward(current(), call);
		Arrays.stream(call.getArguments()).forEach(this::noteTriggers);
		// The SPI has no way to ask which job groups are paused.
		if (result instanceof Collection<?> groups && call.getMethod().getName().equals("pauseJobs")) {
			groups.forEach((group) -> pausedJobGroups.add((String) group));
		}
		else if (result instanceof Collection<?> groups && call.getMethod().getName().equals("resumeJobs")) {
			groups.forEach(pausedJobGroups::remove);
		}
		return result;
	}

	private void noteTriggers(@Nullable Object argument) {
		if (argument instanceof Trigger trigger && !(trigger instanceof CronTrigger)) {
			due.given(trigger.getKey(), trigger.getStartTime().getTime());
		}
		else if (argument instanceof Map<?, ?> byJob) {
			byJob.values().forEach(this::noteTriggers);
		}
		else if (argument instanceof Set<?> triggers) {
			triggers.forEach(this::noteTriggers);
		}
	}

}
