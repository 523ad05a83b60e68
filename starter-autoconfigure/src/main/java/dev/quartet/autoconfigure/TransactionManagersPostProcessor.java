package dev.quartet.autoconfigure;

import java.util.ArrayList;
import java.util.List;

import dev.quartet.jdbc.InnerTransactions;
import dev.quartet.jdbc.ReactiveTransactions;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.env.Environment;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;

/**
 * Lets the scheduler tell which of the application's transactions a call is made in.
 */
final class TransactionManagersPostProcessor implements BeanPostProcessor {

	private final Environment environment;

	TransactionManagersPostProcessor(Environment environment) {
		this.environment = environment;
	}

	@Override
	public Object postProcessAfterInitialization(Object bean, String name) {
		if (bean instanceof ReactiveTransactionManager) {
			// Boot's default is "limited", so only an explicit value counts.
			if (!"limited".equalsIgnoreCase(environment.getProperty("spring.reactor.context-propagation"))) {
				ReactiveTransactions.detect();
			}
		}
		else if (bean instanceof ConfigurableTransactionManager manager) {
			// The application may have set a collection that can't be added to.
			List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
			listeners.add(new InnerTransactions());
			manager.setTransactionExecutionListeners(listeners);
		}
		return bean;
	}

}
