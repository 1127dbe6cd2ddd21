-- What lets Maven and Gradle work in a sandbox, with no network: Debian's repository of jars.
local M = {}

M.REPOSITORY = "/usr/share/maven-repo"

---@param sandbox spec.Sandbox
---@param folder string the project's
function M.use_maven_offline(sandbox, folder)
  sandbox:write(folder .. "/.mvn/maven.config", "--offline\n-Dmaven.repo.local=" .. M.REPOSITORY .. "\n")
  sandbox:write(folder .. "/.mvn/jvm.config", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n")
end

---@param name string
---@param body? string more elements
---@return string
function M.pom(name, body)
  return ([[<project>
    <modelVersion>4.0.0</modelVersion>
    <groupId>shop</groupId><artifactId>%s</artifactId><version>1</version>
    <properties>
      <maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target>
      <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    </properties>
    %s
  </project>]]):format(name, body or "")
end

---@param ... string each as GROUP:ARTIFACT:VERSION
---@return string
function M.dependencies(...)
  local each = "<dependency><groupId>%1</groupId><artifactId>%2</artifactId><version>%3</version></dependency>"
  return "<dependencies>" .. table.concat({ ... }, " "):gsub("(%S+):(%S+):(%S+)", each) .. "</dependencies>"
end

return M
