'use client';

import { useEffect } from 'react';

import { run } from '../job.js';

export default function Page() {
  useEffect(() => {
    window.runIn = { page: run };
  });
  return <p>A client component</p>;
}
