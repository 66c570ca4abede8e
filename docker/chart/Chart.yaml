apiVersion: v2
name: filbert
description: An off-heap data grid for DRAM, PMem and CXL memory that serves Hazelcast clients
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.25.0-0"
