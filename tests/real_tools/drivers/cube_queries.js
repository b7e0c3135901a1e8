// Compiles each project of the JSON file given, and prints the SQL that Cube makes for each member of each cube,
// alone and beside a measure of each cube that joins it. Cube's native addon is not on npm, so Jinja does not work.
const fs = require("fs");
const { prepareCompiler, PostgresQuery } = require("@cubejs-backend/schema-compiler");

async function queries(files) {
  const repository = {
    localPath: () => __dirname,
    dataSchemaFiles: async () => Object.entries(files).map(([fileName, content]) => ({ fileName, content })),
  };
  const nativeInstance = { newJinjaEngine: () => ({ loadTemplate() {} }) };
  const compilers = prepareCompiler(repository, { adapter: "postgres", nativeInstance, standalone: true });
  await compilers.compiler.compile();
  const found = {};
  const add = (query) => (found[JSON.stringify(query)] = new PostgresQuery(compilers, query).buildSqlAndParams()[0]);
  const members = (cube, kind) =>
    Object.keys(compilers.cubeEvaluator.cubeFromPath(cube)[kind] || {}).map((name) => `${cube}.${name}`);
  for (const cube of compilers.cubeEvaluator.cubeNames()) {
    members(cube, "dimensions").forEach((each) => add({ dimensions: [each] }));
    members(cube, "measures").forEach((each) => add({ measures: [each] }));
    members(cube, "segments").forEach((each) => add({ measures: [`${cube}.rows`], segments: [each] }));
    for (const join of compilers.cubeEvaluator.cubeFromPath(cube).joins || []) {
      members(join.name, "dimensions").forEach((each) => add({ measures: [`${cube}.rows`], dimensions: [each] }));
    }
  }
  return found;
}

(async () => {
  const results = [];
  for (const files of JSON.parse(fs.readFileSync(process.argv[2], "utf8"))) {
    results.push(await queries(files).catch((error) => ({ error: String(error) })));
  }
  console.log(JSON.stringify(results));
  process.exit(0);
})();
