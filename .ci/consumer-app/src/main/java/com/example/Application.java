package com.example;

import dev.quartet.JobContext;
import dev.quartet.QuartzJob;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
public class Application {

	public static void main(String[] args) {
		SpringApplication.run(Application.class, args);
	}

	@QuartzJob(cron = "* * * * * *")
	void tick(JobContext context) {
		System.out.println("tick " + context.scheduledAt().getEpochSecond());
	}

}
