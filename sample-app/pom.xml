<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
		xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
	<modelVersion>4.0.0</modelVersion>

	<parent>
		<groupId>dev.quartet</groupId>
		<artifactId>quartet-parent</artifactId>
		<version>0.1.0-SNAPSHOT</version>
	</parent>

	<artifactId>quartet-sample</artifactId>
	<name>Quartet sample</name>
	<description>A small service, and the launcher that runs it as a cluster</description>

	<properties>
		<maven.deploy.skip>true</maven.deploy.skip>
	</properties>

	<dependencies>
		<dependency>
			<groupId>dev.quartet</groupId>
			<artifactId>quartet-spring-boot-starter</artifactId>
		</dependency>
	</dependencies>
</project>
