<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>distribution</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <fileSets>
    <fileSet>
      <directory>${project.basedir}/../bin</directory>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
      <!-- The other scripts need a checkout. -->
      <includes>
        <include>ebb</include>
        <include>dfsadmin</include>
        <include>send-bundle</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory>.</outputDirectory>
      <fileMode>0644</fileMode>
      <includes>
        <include>README.md</include>
        <include>docs/**</include>
        <!-- The docs link to these by their paths in a checkout. -->
        <include>cli/src/main/resources/io/ebbfs/cli/rest/openapi.json</include>
        <include>proto/src/main/proto/**</include>
        <include>systemd/**</include>
        <!-- By name, as formatting and issuing certificates leave secrets in a checkout's conf/. -->
        <include>conf/dfs.exclude</include>
        <include>conf/dfs.include</include>
        <include>conf/ebb.alerts.yml</include>
        <include>conf/ebb.env</include>
        <include>conf/ebb.properties</include>
        <include>conf/hosts.example.json</include>
      </includes>
    </fileSet>
  </fileSets>
  <files>
    <file>
      <source>${project.build.directory}/completion</source>
      <outputDirectory>completion</outputDirectory>
      <destName>ebb</destName>
      <fileMode>0644</fileMode>
    </file>
  </files>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <fileMode>0644</fileMode>
    </dependencySet>
  </dependencySets>
</assembly>
