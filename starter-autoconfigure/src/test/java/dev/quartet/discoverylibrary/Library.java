package dev.quartet.discoverylibrary;

import java.util.function.Supplier;

import dev.quartet.QuartzJob;

import org.springframework.beans.factory.FactoryBean;
import org.springframework.scheduling.annotation.Scheduled;

/**
 * Has jobs outside the packages of the application that uses it.
 */
public final class Library {

	private Library() {
	}

	public static Runnable archive() {
		return new Archive();
	}

	public static Runnable purge() {
		return new Purge();
	}

	public static FactoryBean<Runnable> factoryOf(Supplier<Runnable> product) {
		return new FactoryBean<>() {

			@Override
			public Runnable getObject() {
				return product.get();
			}

			@Override
			public Class<?> getObjectType() {
				return Runnable.class;
			}

		};
	}

	static class Purge implements Runnable {

		@Override
		@QuartzJob
		@Scheduled(fixedRateString = "1h")
		public void run() {
		}

	}

	static class Archive implements Runnable {

		@Override
		@QuartzJob(name = "archive")
		public void run() {
		}

	}

}
