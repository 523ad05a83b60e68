package dev.quartet.internal.execution;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

import dev.quartet.internal.support.Throwables;
import org.quartz.SchedulerException;
import org.quartz.SchedulerListener;
import org.quartz.Trigger;
import org.quartz.core.QuartzScheduler;

/**
 * Tells scheduler listeners of a run. Quartz's own methods for this stop at a listener's
 * {@link Error}, and log exceptions at any length.
 */
final class SchedulerEvents {

	private static final String PROBLEM = "A scheduler listener failed";

	private final QuartzScheduler quartz;

	SchedulerEvents(QuartzScheduler quartz) {
		this.quartz = quartz;
	}

	/** Reports an error. It is one of Quartz's internal listeners that logs it. */
	void error(String message, SchedulerException error, boolean log) {
		tell(quartz.getListenerManager().getSchedulerListeners(),
				(listener) -> listener.schedulerError(message, error));
		if (!log) {
			return;
		}
		Throwable printable = Throwables.printable(error);
		SchedulerException logged = (printable instanceof SchedulerException same) ? same
				: new SchedulerException(message, printable);
		tell(quartz.getInternalSchedulerListeners(), (listener) -> listener.schedulerError(message, logged));
	}

	/**
	 * Reports that a trigger will not fire again.
	 * @param isFinal is asked only if the application has a listener
	 */
	void finalized(Trigger trigger, Callable<Boolean> isFinal) throws Exception {
		List<SchedulerListener> listeners = quartz.getListenerManager().getSchedulerListeners();
		if (!listeners.isEmpty() && isFinal.call()) {
			tell(listeners, (listener) -> listener.triggerFinalized(trigger));
		}
	}

	private static void tell(List<SchedulerListener> listeners, Consumer<SchedulerListener> event) {
		listeners.forEach((listener) -> UserCode.call(PROBLEM, () -> event.accept(listener)));
	}

}
