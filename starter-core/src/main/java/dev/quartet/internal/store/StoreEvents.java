package dev.quartet.internal.store;

import java.util.function.Consumer;

import dev.quartet.internal.support.Text;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.spi.SchedulerSignaler;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells Quartz's listeners what the store has done. A listener's failure is only logged.
 */
public final class StoreEvents {

	private static final Logger logger = LoggerFactory.getLogger(StoreEvents.class);

	private volatile @Nullable SchedulerSignaler signaler;

	public void connect(SchedulerSignaler signaler) {
		this.signaler = signaler;
	}

	public void jobDeleted(JobKey job) {
		send((quartz) -> quartz.notifySchedulerListenersJobDeleted(job));
	}

	public void misfired(Trigger trigger) {
		send((quartz) -> quartz.notifyTriggerListenersMisfired(trigger));
	}

	public void finalized(Trigger trigger) {
		send((quartz) -> quartz.notifySchedulerListenersFinalized(trigger));
	}

	/** Reports an error to the scheduler's listeners. One of Quartz's own logs it. */
	public void error(String message, Throwable cause) {
		send((quartz) -> quartz.notifySchedulerListenersError(Text.oneLine(message),
				(cause instanceof SchedulerException known) ? known : new SchedulerException(cause)));
	}

	private void send(Consumer<SchedulerSignaler> signal) {
		SchedulerSignaler quartz = signaler;
		try {
			if (quartz != null) {
				signal.accept(quartz);
			}
		}
		catch (RuntimeException | Error ex) {
			logger.error("A scheduler listener failed", ex);
		}
	}

}
