package dev.quartet.jobs;

import dev.quartet.Jobs;
import org.quartz.Scheduler;

import org.springframework.transaction.support.TransactionTemplate;

/** The application that the parts of {@link JobsContract} share. */
interface StartedApp {

	Jobs jobs();

	Work work();

	Scheduler scheduler();

	TransactionTemplate transaction();

}
