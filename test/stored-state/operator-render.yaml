# The least that passes for the output of `hypershift install render`, with an object for each wave.
apiVersion: v1
kind: Namespace
metadata: { name: hypershift }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: samples.example.com }
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Sample, plural: samples }
  versions: [{ name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }]
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: operator, namespace: hypershift }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: hypershift-operator }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view }
subjects: [{ kind: ServiceAccount, name: operator, namespace: hypershift }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: operator, namespace: hypershift }
spec:
  selector: { matchLabels: { name: operator } }
  template:
    metadata: { labels: { name: operator } }
    spec:
      containers: [{ name: operator, image: "quay.io/hypershift/hypershift-operator:latest" }]
