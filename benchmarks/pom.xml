<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.filbert</groupId>
    <artifactId>filbert-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>filbert-benchmarks</artifactId>
  <description>JMH benchmarks and comparisons with peers</description>

  <dependencies>
    <dependency>
      <groupId>io.filbert</groupId>
      <artifactId>filbert-server</artifactId>
    </dependency>
    <dependency>
      <groupId>com.hazelcast</groupId>
      <artifactId>hazelcast</artifactId>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>1.37</version>
    </dependency>
  </dependencies>
</project>
