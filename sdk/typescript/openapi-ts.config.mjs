export default {
  input: "../openapi.json",
  output: "generated/typescript",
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
