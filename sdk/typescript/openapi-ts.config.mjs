export default {
  input: "../../openapi.json",
  output: { path: "src/generated", module: { extension: ".js" } },
  parser: {
    patch: {
      operations: {
        // The generator takes one body a route and prefers JSON, which can't carry a PDF.
        "POST /v1/documents": (operation) => {
          delete operation.requestBody.content["application/json"];
        },
      },
    },
  },
};
