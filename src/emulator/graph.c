// A graph is a list of tasks, which a launch queues again.

#include <stdlib.h>

#include "emulator/stream.h"

// An executable graph is the same struct.
typedef struct CUgraph_st {
  handle_t handle;
  link_t tasks;
} graph_t;

static void graph_destroy(handle_t *handle) {
  LIST_FOR_EACH (item, &((graph_t *)handle)->tasks) free(CONTAINER_OF(item, task_t, link));
  free(handle);
}

static graph_t *graph_create(context_t *context) {
  graph_t *graph = handle_create(sizeof *graph, HANDLE_GRAPH, context, graph_destroy);
  if (graph) list_init(&graph->tasks);
  return graph;
}

CUresult emulated_cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode) {
  CUresult status = hStream ? stream_resolve(&hStream) : CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  if (status != CUDA_SUCCESS) return status;
  if (hStream->capture) return CUDA_ERROR_ILLEGAL_STATE;
  graph_t *graph = graph_create(hStream->handle.context);
  if (!graph) return CUDA_ERROR_OUT_OF_MEMORY;
  hStream->capture = &graph->tasks;
  return CUDA_SUCCESS;
}

CUresult emulated_cuStreamEndCapture(CUstream hStream, CUgraph *phGraph) {
  CUresult status = stream_resolve(&hStream);
  if (status != CUDA_SUCCESS) return status;
  if (!hStream->capture) return CUDA_ERROR_ILLEGAL_STATE;
  *phGraph = CONTAINER_OF(hStream->capture, graph_t, tasks);
  hStream->capture = NULL;
  return CUDA_SUCCESS;
}

CUresult emulated_cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph,
                                              unsigned long long flags) {
  if (!handle_is_valid(hGraph, HANDLE_GRAPH)) return CUDA_ERROR_INVALID_VALUE;
  graph_t *copy = graph_create(hGraph->handle.context);
  if (!copy) return CUDA_ERROR_OUT_OF_MEMORY;
  LIST_FOR_EACH (item, &hGraph->tasks) {
    const task_t *task = CONTAINER_OF(item, task_t, link);
    if (task_append(&copy->tasks, task, task->bytes)) continue;
    handle_destroy(copy);
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  *phGraphExec = (CUgraphExec)copy;
  return CUDA_SUCCESS;
}

CUresult emulated_cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream) {
  graph_t *graph = (graph_t *)hGraphExec;
  CUresult status = stream_resolve(&hStream);
  if (status != CUDA_SUCCESS) return status;
  if (!handle_is_valid(graph, HANDLE_GRAPH)) return CUDA_ERROR_INVALID_VALUE;
  if (hStream->capture) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  LIST_FOR_EACH (item, &graph->tasks) {
    const task_t *task = CONTAINER_OF(item, task_t, link);
    if (status == CUDA_SUCCESS) status = stream_enqueue(hStream, task, task->bytes);
  }
  return status;
}

CUresult emulated_cuGraphDestroy(CUgraph hGraph) {
  if (!handle_is_valid(hGraph, HANDLE_GRAPH)) return CUDA_ERROR_INVALID_VALUE;
  handle_destroy(hGraph);
  return CUDA_SUCCESS;
}

CUresult emulated_cuGraphExecDestroy(CUgraphExec hGraphExec) {
  return emulated_cuGraphDestroy((CUgraph)hGraphExec);
}

CUresult emulated_cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus) {
  CUresult status = stream_resolve(&hStream);
  if (status != CUDA_SUCCESS) return status;
  *captureStatus =
      hStream->capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}

// Every capture here is as lenient as a relaxed one, so the mode is only remembered.
CUresult emulated_cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  static _Thread_local CUstreamCaptureMode current;
  CUstreamCaptureMode previous = current;
  current = *mode;
  *mode = previous;
  return CUDA_SUCCESS;
}
