package dev.quartet.autoconfigure;

import java.util.List;

import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;

/**
 * Keeps the web server of a {@code quartet.run} process from starting. The context stays
 * a web context, because the application's beans may need one.
 */
final class OneShotWebServerRemover implements SmartInitializingSingleton {

	/** Boot's servlet and reactive contexts start and stop their server through these. */
	private static final List<String> LIFECYCLE_BEANS = List.of("webServerStartStop", "webServerGracefulShutdown");

	private final DefaultListableBeanFactory beans;

	OneShotWebServerRemover(DefaultListableBeanFactory beans) {
		this.beans = beans;
	}

	@Override
	public void afterSingletonsInstantiated() {
		LIFECYCLE_BEANS.forEach(beans::destroySingleton);
	}

}
